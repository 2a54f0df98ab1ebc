import "./usage.css";

import { ChartColumn } from "lucide";
import type { ComponentChildren } from "preact";

import { duration, tokens } from "../../../format";
import type { ReportUsageResult, UsageBy, UsageRow } from "../../../protocol";
import { daemon } from "../../connection";
import { Blank, Page, type PageProps, Problem, Section, Switch, oneOf } from "../../parts/page";
import { useQuery } from "../../parts/query";
import { amend, linkTo } from "../../route";
import { words } from "../strings";
import { Chart } from "./chart";
import { type Measure, amountOf, cachedShareOf, costOf, measures } from "./measures";
import { lastDays } from "./scale";

const say = words.usage;
const mostRows = 15;

async function report(count: number) {
  const days = lastDays(count);
  const by = (by: UsageBy, limit = 0) => daemon.call("_tenon/usage", { by, days, limit });
  const [day, model, session] = await Promise.all([by("day"), by("model", mostRows), by("session", mostRows)]);
  return { dates: days.map(({ date }) => date), day, model, session };
}

export function Usage({ query }: PageProps) {
  const range = oneOf(say.ranges, query.days, "30");
  const { data, error } = useQuery(() => report(Number(range)), [range], ["_tenon/sessions/changed"]);
  const total = data?.day.total;
  const show = oneOf(say.measures, query.show, total?.usage.cost && !total.usage.unpriced ? "cost" : "tokens");
  const measure = measures[show];
  const sessionName = ({ name, title }: UsageRow) =>
    title ? <a href={linkTo("chat", { session: name })}>{title}</a> : <span class="dim">{say.deleted}</span>;

  return (
    <Page
      title={words.pages.usage}
      hint={say.hint}
      actions={<Switch label={say.range} choices={say.ranges} value={range} onChange={(days) => amend({ days })} />}
    >
      <Problem of={error} />
      {total?.replies === 0 && <Blank icon={ChartColumn} title={say.none} hint={say.noneHint} />}
      {data && total && total.replies > 0 && (
        <>
          <Totals total={total} />
          <Section
            title={say.byDay}
            actions={
              <Switch label={words.show} choices={say.measures} value={show} onChange={(show) => amend({ show })} />
            }
          >
            <Chart dates={data.dates} rows={data.day.rows} measure={measure} />
          </Section>
          <Table title={say.byModel} report={data.model} measure={measure} nameOf={({ name }) => name} />
          <Table title={say.bySession} report={data.session} measure={measure} nameOf={sessionName} />
        </>
      )}
    </Page>
  );
}

function Totals({ total }: { total: UsageRow }) {
  const { input, output, unpriced } = total.usage;
  const figures = [
    [say.measures.cost, costOf(total), unpriced > 0 ? say.unpriced(unpriced) : say.replies(total.replies)],
    [say.tokensIn, tokens(input), say.fromCache(cachedShareOf(total))],
    [say.tokensOut, tokens(output), say.withReasoning],
    [say.measures.time, duration(total.activeSeconds), say.withoutPauses],
  ];
  return (
    <dl class="usage-totals">
      {figures.map(([name, figure, note]) => (
        <div class="page-box">
          <dt class="dim">{name}</dt>
          <dd>{figure}</dd>
          <dd class="dim small">{note}</dd>
        </div>
      ))}
    </dl>
  );
}

interface TableProps {
  title: string;
  report: ReportUsageResult;
  measure: Measure;
  nameOf: (row: UsageRow) => ComponentChildren;
}

function Table({ title, report: { rows, leftOut }, measure, nameOf }: TableProps) {
  const largest = Math.max(...rows.map((row) => amountOf(measure, row)));
  return (
    <Section title={title} hint={leftOut > 0 && say.leftOut(leftOut)}>
      <div class="page-box">
        <table class="usage-table">
          <thead>
            <tr>
              <th>{say.name}</th>
              <th>{say.input}</th>
              <th class="page-roomy">{say.cached}</th>
              <th>{say.output}</th>
              <th>{say.measures.cost}</th>
            </tr>
          </thead>
          <tbody>
            {rows.map((row) => (
              <tr key={row.name}>
                <th scope="row">
                  <div class="clip">{nameOf(row)}</div>
                  {largest > 0 && <i style={{ width: `${(100 * amountOf(measure, row)) / largest}%` }} />}
                </th>
                <td>{tokens(row.usage.input)}</td>
                <td class="page-roomy">{cachedShareOf(row)}</td>
                <td>{tokens(row.usage.output)}</td>
                <td>{costOf(row)}</td>
              </tr>
            ))}
          </tbody>
        </table>
      </div>
    </Section>
  );
}
