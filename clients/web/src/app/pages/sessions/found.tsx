// Messages from all sessions: those that a search finds, and the starred ones.
import { Search, Star as StarIcon, StarOff } from "lucide";

import { ago, baseName } from "../../../format";
import type { Star } from "../../../protocol";
import { IconButton } from "../../../ui/icon";
import { Markdown } from "../../../ui/markdown";
import { CopyButton } from "../../../ui/surroundings";
import { daemon } from "../../connection";
import { Blank, Problem } from "../../parts/page";
import { useQuery } from "../../parts/query";
import { attempt, tell } from "../../parts/toast";
import { linkTo } from "../../route";
import { words } from "../strings";

const say = words.sessions;
const limit = 100;

export function Hits({ text, cwd }: { text: string; cwd?: string }) {
  const search = () => daemon.call("_tenon/search", { query: text, cwd, limit });
  const { data, error } = useQuery(search, [text, cwd], ["_tenon/sessions/deleted"]);
  return (
    <>
      <Problem of={error} />
      <span class="spoken" role="status">
        {data && say.found(data.hits.length)}
      </span>
      {data?.hits.length === 0 && <Blank icon={Search} title={words.nothingFound} hint={say.searchHint} />}
      <ul class="page-box page-list hit-list">
        {data?.hits.map((hit) => (
          <li key={`${hit.sessionId} ${hit.seq}`}>
            <div class="grow">
              <div class="row">
                <a class="page-cover clip grow" href={linkTo("chat", { session: hit.sessionId, seq: hit.seq })}>
                  {hit.title}
                </a>
                <span class="dim small page-roomy">{`${baseName(hit.cwd)} · ${ago(hit.time)}`}</span>
              </div>
              <span class="dim">
                {`${say.kinds[hit.kind]}: `}
                {hit.snippet.map((piece, n) => (n % 2 ? <mark>{piece}</mark> : piece))}
              </span>
            </div>
          </li>
        ))}
      </ul>
      {data?.hits.length === limit && <p class="dim">{say.onlyNewest(limit)}</p>}
    </>
  );
}

export function Stars({ filter }: { filter: string }) {
  const { data, error, reload } = useQuery(() => daemon.call("_tenon/stars/list", {}), [], ["_tenon/starred"]);
  const stars = data?.stars.filter(({ title, text }) =>
    `${title} ${text}`.toLowerCase().includes(filter.toLowerCase()),
  );
  const set = ({ sessionId, messageId }: Star, starred: boolean) =>
    daemon.call("_tenon/stars/set", { sessionId, messageId, starred }).then(reload);

  async function unstar(star: Star) {
    await set(star, false);
    tell(say.unstarred, { label: words.undo, run: () => set(star, true) });
  }

  return (
    <>
      <Problem of={error} />
      {stars?.length === 0 && (
        <Blank icon={StarIcon} title={filter ? words.nothingFound : say.noStars} hint={!filter && say.noStarsHint} />
      )}
      {stars?.map((star) => (
        <article key={`${star.sessionId} ${star.seq}`} class="page-box starred-reply" aria-label={star.title}>
          <div class="page-bar">
            <a class="clip" href={linkTo("chat", { session: star.sessionId, seq: star.seq })}>
              {star.title}
            </a>
            <span class="dim small grow clip">{ago(star.time)}</span>
            <CopyButton text={star.text} />
            <IconButton icon={StarOff} label={say.unstar} onClick={() => void attempt(() => unstar(star))} />
          </div>
          <div tabIndex={0}>
            <Markdown text={star.text} />
          </div>
        </article>
      ))}
    </>
  );
}
