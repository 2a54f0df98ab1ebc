const isObject = (value) => typeof value === "object" && value !== null && !Array.isArray(value);

// Objects are merged key by key. Any other value replaces the base's.
export function merge(base, overrides) {
  const result = { ...base };
  for (const [key, value] of Object.entries(overrides)) {
    result[key] = isObject(value) && isObject(base[key]) ? Object.assign(base[key], value) : value;
  }
  return result;
}
