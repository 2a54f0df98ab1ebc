// Versions have the form MAJOR.MINOR.PATCH.
export function newestFirst(versions) {
  return versions.sort().reverse();
}
