import { execFileSync } from "node:child_process";
import fs from "node:fs";

// samples/make says how each was made.
export const sample = (name) => fs.readFileSync(new URL(`samples/${name}`, import.meta.url));

// The system's, which has the distribution's packages.
export const systemPython = "/usr/bin/python3";
export const python = (program, input = "") =>
  execFileSync(systemPython, ["-c", program], { input, maxBuffer: 1 << 26 });
