// Starts the command and Chromium, for the tests and the benchmark. ONNXLENS and CHROMIUM name others.
import { execFileSync } from "node:child_process";
import { resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { chromium } from "playwright-core";

export const root = fileURLToPath(new URL("../../..", import.meta.url));
export const program = resolve(process.env.ONNXLENS ?? `${root}/build/onnxlens`);

export const run = (command, ...args) => execFileSync(command, args, { encoding: "utf8", maxBuffer: 1 << 28 }).trim();

export const launch = () =>
  chromium.launch({
    executablePath: process.env.CHROMIUM ?? run("sh", "-c", "command -v chromium"),
    args: ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"],
  });
