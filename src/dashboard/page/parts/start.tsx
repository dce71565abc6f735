import { go, runPath } from "../address.tsx";
import { useLive } from "../server.ts";
import { Act, type Answer, LimitFields } from "./act.tsx";
import { Sentence } from "./basics.tsx";
import { Icon } from "./icon.tsx";

interface PlannedTask {
  readonly id: string;
  readonly title: string;
  readonly status: string;
}

const open = ({ runId = "" }: Answer) => go(runPath(runId));

export function StartButtons() {
  return (
    <div class="starts">
      <Act
        label="Run task"
        icon={<Icon name="plus" />}
        tone="primary"
        path="/runs"
        question="Run a task"
        onDone={open}
      >
        <TaskField />
        <LimitFields hint="As configured" />
      </Act>
      <Act label="Run pilot" path="/pilots" question="Run the plan's open tasks" onDone={open}>
        <OpenTasks />
        <LimitFields hint="As configured" />
      </Act>
    </div>
  );
}

function useOpenTasks() {
  const { data, fault } = useLive<PlannedTask[]>("/tasks", { once: true });
  return { tasks: data?.filter(({ status }) => status === "todo"), fault };
}

function TaskField() {
  const { tasks } = useOpenTasks();
  return (
    <label>
      Task
      <input
        name="task"
        list="tasks"
        required
        autocomplete="off"
        placeholder="An id from the plan, or a sentence"
      />
      <datalist id="tasks">
        {tasks?.map(({ id, title }) => (
          <option value={id}>{title}</option>
        ))}
      </datalist>
    </label>
  );
}

function OpenTasks() {
  const { tasks, fault } = useOpenTasks();
  if (fault) return <Sentence text={fault.message} />;
  if (tasks?.length === 0) return <p class="muted">No open task was found in a plan.</p>;
  return (
    <ul class="plain-list">
      {tasks?.map(({ id, title }) => (
        <li>
          <code>{id}</code> {title}
        </li>
      ))}
    </ul>
  );
}
