import { useEffect, useState } from "preact/hooks";
import { Link, param, useAddress } from "./address.tsx";
import { InboxPage } from "./pages/inbox.tsx";
import { OverviewPage } from "./pages/overview.tsx";
import { QueuesPage } from "./pages/queues.tsx";
import { RunPage } from "./pages/run.tsx";
import { RunsPage } from "./pages/runs.tsx";
import { Notes } from "./parts/act.tsx";
import { Empty } from "./parts/basics.tsx";
import { Icon } from "./parts/icon.tsx";
import { StartButtons } from "./parts/start.tsx";
import { Refusal, useLive } from "./server.ts";

export function App() {
  const { pathname } = useAddress();
  const { data: project, fault } = useLive<{ name: string; waiting: number }>("/project");
  if (fault instanceof Refusal && fault.status === 401) {
    return (
      <Empty title="This page needs its token">
        Open the link that <code>greenbranch dashboard</code> printed. It changes each time the dashboard
        starts.
      </Empty>
    );
  }
  const pilots = pathname === "/runs" && param("workflow") === "pilot";
  return (
    <div class="shell">
      <aside>
        <Link to="/" class="brand">
          greenbranch
          <small>{project?.name}</small>
        </Link>
        <StartButtons />
        <nav aria-label="Pages">
          <Link to="/" current={pathname === "/"}>
            <Icon name="overview" /> Overview
          </Link>
          <Link to="/runs" current={pathname.startsWith("/runs") && !pilots}>
            <Icon name="runs" /> Runs
          </Link>
          <Link to="/runs?workflow=pilot" current={pilots}>
            <Icon name="pilots" /> Pilots
          </Link>
          <Link to="/inbox" current={pathname === "/inbox"}>
            <Icon name="inbox" /> Inbox {project?.waiting ? <b class="count">{project.waiting}</b> : null}
          </Link>
          <Link to="/queues" current={pathname === "/queues"}>
            <Icon name="queues" /> Queues
          </Link>
        </nav>
        <footer>
          <span class={`link ${fault ? "failed" : "passed"}`}>{fault ? "Reconnecting" : "Live"}</span>
          <ThemeSwitch />
        </footer>
      </aside>
      <main>
        {fault && (
          <p class="banner failed" role="alert">
            {fault.message} What you see may be out of date.
          </p>
        )}
        <Page pathname={pathname} />
      </main>
      <Notes />
    </div>
  );
}

function Page({ pathname }: { pathname: string }) {
  const [, section, name] = pathname.split("/");
  if (section === "runs") return name ? <RunPage key={name} path={pathname} /> : <RunsPage />;
  if (section === "inbox") return <InboxPage />;
  return section === "queues" ? <QueuesPage /> : <OverviewPage />;
}

/** The page follows the system until a person chooses. */
function ThemeSwitch() {
  const [theme, setTheme] = useState(localStorage.getItem("theme"));
  useEffect(() => {
    if (!theme) return;
    localStorage.setItem("theme", theme);
    document.documentElement.dataset.theme = theme;
  }, [theme]);
  const flip = () => {
    const dark = theme ? theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
    setTheme(dark ? "light" : "dark");
  };
  return (
    <button class="plain" aria-label="Switch between light and dark" onClick={flip}>
      <Icon name="theme" />
    </button>
  );
}
