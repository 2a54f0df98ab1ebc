import { Square } from "lucide";
import { useEffect, useState } from "preact/hooks";

import type { Daemon } from "../../daemon";
import { spelledOut } from "../../format";
import type { JobInfo } from "../../protocol";
import { strings } from "../../strings";
import { IconButton } from "../../ui/icon";
import { LineInput } from "../../ui/line-input";
import { useAnswer } from "../../ui/use-answer";
import { useAttempt } from "../../ui/use-attempt";
import { Output } from "../call";
import type { SheetProps } from ".";

const words = strings.jobs;
const keptOutput = 32_000;

function Job({ daemon, job: { sessionId, id, command } }: { daemon: Daemon; job: JobInfo }) {
  const [seen, setSeen] = useState({ text: "", next: 0, running: true, state: "", secret: false });
  const [problem, attempt] = useAttempt();
  useEffect(() => {
    let wanted = true;
    const read = async () => {
      const news = await daemon.call("_tenon/jobs/output", { sessionId, id, from: seen.next, wait: seen.state !== "" });
      if (wanted) setSeen({ ...news, text: (seen.text + news.text).slice(-keptOutput) });
    };
    if (seen.running) void attempt(read());
    return () => void (wanted = false);
  }, [seen]);

  const type = (text: string) => attempt(daemon.call("_tenon/jobs/input", { sessionId, id, text: `${text}\n` }));
  const stop = () => void attempt(daemon.call("_tenon/jobs/stop", { sessionId, id }));
  return (
    <div class="job" role="group" aria-label={words.numbered(id)}>
      <div class="row">
        <code class="grow clip">{spelledOut(command)}</code>
        <span class="small dim">{seen.state}</span>
        {seen.running && <IconButton icon={Square} label={words.stop} onClick={stop} />}
      </div>
      {seen.text && <Output text={seen.text} fromEnd />}
      {seen.running && <LineInput secret={seen.secret} label={strings.call.input} onEnter={type} />}
      <p class="bad" role="alert">
        {problem}
      </p>
    </div>
  );
}

export function Jobs({ chat: { daemon }, session }: SheetProps) {
  const { value, error } = useAnswer(() => daemon.call("_tenon/jobs/list", {}), []);
  const jobs = value?.jobs.filter((job) => job.sessionId === session.id.value);
  if (!jobs?.length) return <p class="dim">{error ?? (jobs && words.none)}</p>;
  return jobs.map((job) => <Job key={job.id} daemon={daemon} job={job} />);
}
