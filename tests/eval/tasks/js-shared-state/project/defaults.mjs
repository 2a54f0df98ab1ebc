export const defaults = {
  timeout: 5000,
  headers: { Accept: "application/json" },
  retry: { times: 2, statuses: [502, 503] },
};
