import { daemon } from "../../connection";
import { useQuery } from "../../parts/query";

type Key = "model" | "mode";
const valueIn = ({ text }: { text: string }, key: Key) => (JSON.parse(text) as Partial<Record<Key, string>>)[key];

/** A setting of the user's own file, and what holds in this folder, where a profile or the project may differ. */
export function useSetting(cwd: string, key: Key, inputs: unknown[] = []) {
  const { data, error, reload } = useQuery(async () => {
    const [own, here] = await Promise.all([
      daemon.call("_tenon/config/export", {}),
      daemon.call("_tenon/config/get", { cwd }),
    ]);
    return { own: valueIn(own, key), here: valueIn(here, key) };
  }, inputs);
  const set = (value?: string) => daemon.call("_tenon/config/set", { key, value }).then(reload);
  return { ...data, error, set };
}
