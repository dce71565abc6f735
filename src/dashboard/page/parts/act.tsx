import type { ComponentChildren } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import { post } from "../server.ts";
import { Sentence } from "./basics.tsx";

export interface Answer {
  readonly runId?: string;
  readonly path?: string;
  readonly notes?: readonly string[] | string;
}

interface ActProps {
  readonly label: string;
  readonly icon?: ComponentChildren;
  readonly tone?: "primary" | "danger";
  readonly path: string;
  /** As it was when the button was pressed, so that it tells what the person saw. */
  readonly body?: object;
  /** Asks first, in a dialog with this title and the children as its fields. */
  readonly question?: string;
  readonly children?: ComponentChildren;
  readonly onDone?: (answer: Answer) => void;
}

/** A button that posts, and shows any refusal or note that comes back. */
export function Act({ label, icon, tone, path, body = {}, question, children, onDone }: ActProps) {
  const [dialog, setDialog] = useState<{ body?: object; messages?: readonly string[] }>();
  const [busy, setBusy] = useState(false);

  const send = async (all: object) => {
    setBusy(true);
    try {
      const answer = await post<Answer>(path, all);
      setDialog(undefined);
      // A handoff has notes of another kind.
      for (const note of Array.isArray(answer.notes) ? answer.notes : [])
        dispatchEvent(new CustomEvent("note", { detail: note }));
      onDone?.(answer);
    } catch (error) {
      setDialog((open) => ({ ...open, messages: [error instanceof Error ? error.message : String(error)] }));
    } finally {
      setBusy(false);
    }
  };

  return (
    <>
      <button class={tone} disabled={busy} onClick={() => (question ? setDialog({ body }) : void send(body))}>
        {icon}
        {label}
      </button>
      {dialog && (
        <Dialog
          title={question ?? `${label} did not work`}
          onClose={() => setDialog(undefined)}
          onSubmit={(fields) => void send({ ...(dialog.body ?? body), ...fields })}
        >
          {children}
          {dialog.messages?.map((text) => (
            <p class="banner failed" role="alert">
              <Sentence text={text} />
            </p>
          ))}
          <footer>
            <button type="button" onClick={() => setDialog(undefined)}>
              Close
            </button>
            <button class={tone ?? "primary"} disabled={busy}>
              {label}
            </button>
          </footer>
        </Dialog>
      )}
    </>
  );
}

interface DialogProps {
  readonly title: string;
  readonly onClose: () => void;
  readonly onSubmit: (fields: object) => void;
  readonly children: ComponentChildren;
}

function Dialog({ title, onClose, onSubmit, children }: DialogProps) {
  const ref = useRef<HTMLDialogElement>(null);
  useEffect(() => ref.current?.showModal(), []);
  return (
    <dialog ref={ref} aria-label={title} onClose={onClose}>
      <form
        onSubmit={(event) => {
          event.preventDefault();
          onSubmit(fieldsOf(event.currentTarget));
        }}
      >
        <h2>{title}</h2>
        {children}
      </form>
    </dialog>
  );
}

function fieldsOf(form: HTMLFormElement): object {
  const filled = [...form.querySelectorAll<HTMLInputElement>("[name]")].filter(({ value }) => value.trim());
  return Object.fromEntries(
    filled.map(({ name, type, value }) => [name, type === "number" ? Number(value) : value]),
  );
}

export function LimitFields({ hint }: { hint: string }) {
  return (
    <div class="fields">
      <label>
        Cost limit, in dollars
        <input name="maxCostUsd" type="number" min="0.01" step="any" placeholder={hint} />
      </label>
      <label>
        Iteration limit
        <input name="maxIterations" type="number" min="1" placeholder={hint} />
      </label>
    </div>
  );
}

/** What actions had to say. It outlives the button, which is often gone by then. */
export function Notes() {
  const [notes, setNotes] = useState<readonly string[]>([]);
  useEffect(() => {
    const add = (event: Event) => {
      if (event instanceof CustomEvent) setNotes((shown) => [...new Set([...shown, String(event.detail)])]);
    };
    addEventListener("note", add);
    return () => removeEventListener("note", add);
  }, []);
  return (
    <div class="notes" role="status">
      {notes.map((note) => (
        <p class="card">
          <span>
            <Sentence text={note} />
          </span>
          <button onClick={() => setNotes(notes.filter((other) => other !== note))}>Dismiss</button>
        </p>
      ))}
    </div>
  );
}
