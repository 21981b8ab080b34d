// measure.js JOB MODEL times one thing in a browser that is running already, and prints the seconds on standard error.
//   start   from the start of `onnxlens view` to the painted picture
//   open    the slowest of opening five blocks
//   search  the slowest keystroke of a search, from a field that has never had the focus
// The last two begin half a second after the picture is painted, as a quick reader would.
import { rmSync } from "node:fs";
import { pathToFileURL } from "node:url";
import { launch, program, run } from "./browser.js";

const [job, model] = process.argv.slice(2);
const browser = await launch();
const page = await browser.newPage({ viewport: { width: 1400, height: 900 } });

/** Runs in the page: the milliseconds from a step to the end of the frame that shows it. */
async function timeStep({ opens, text }) {
  const start = performance.now();
  if (opens) document.querySelector(".box.opens").dispatchEvent(new MouseEvent("dblclick", { bubbles: true }));
  if (text) {
    const field = Object.assign(document.getElementById("search"), { value: text });
    if (document.activeElement === field) field.dispatchEvent(new Event("input"));
    else field.focus();
  }
  await new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)));
  return performance.now() - start;
}

await page.evaluate(timeStep, {});
const start = performance.now();
const path = run(program, "view", model, "--no-browser");
await page.goto(pathToFileURL(path).href);
await page.evaluate(timeStep, {});
const times = job === "start" ? [performance.now() - start] : [];
await page.locator(".box").first().waitFor();
await page.waitForTimeout(500);

const steps = {
  start: [],
  open: Array(5).fill({ opens: true }),
  search: ["m", "ma", "mat", "matmul", "matmul 7"].map((text) => ({ text })),
};
for (const step of steps[job]) times.push(await page.evaluate(timeStep, step));
await browser.close();
rmSync(path);
console.error(Math.max(...times) / 1000);
