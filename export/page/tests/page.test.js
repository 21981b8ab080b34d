// The page in Chromium, from a file and from the server.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { copyFileSync, existsSync, mkdtempSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { request } from "node:http";
import { tmpdir } from "node:os";
import { basename } from "node:path";
import { after, before, describe, test } from "node:test";
import { pathToFileURL } from "node:url";
import { launch, program, root, run } from "./browser.js";

const folder = mkdtempSync(`${tmpdir()}/onnxlens-page-`);
const shared = process.env.ONNXLENS_SHARED ?? `${root}/../shared`;
const needsShared = { skip: !existsSync(shared) && `needs ${shared}` };
const servers = [];
let browser;

before(async () => {
  run("python3", `${root}/tests/support/page_models.py`, folder);
  browser = await launch();
});
after(async () => {
  for (const server of servers) server.kill();
  await browser.close();
  rmSync(folder, { recursive: true });
});

function drawn(model, ...flags) {
  const path = `${folder}/${basename(model)}${flags.join("")}.html`;
  run(program, "draw", model, "-o", path, ...flags);
  return pathToFileURL(path).href;
}

async function served(model, ...flags) {
  const server = spawn(program, ["view", model, "--port", "0", "--no-browser", ...flags]);
  servers.push(server);
  return { server, url: String(await once(server.stdout, "data")).trim() };
}

/** The test fails if the page reports an error, opens a dialog or asks for anything but itself. */
async function open(context, url, options = {}) {
  const page = await browser.newPage({ viewport: { width: 1200, height: 800 }, ...options });
  const faults = [];
  page.setDefaultTimeout(10_000);
  page.on("pageerror", (error) => faults.push(error.stack));
  page.on("console", (message) => faults.push(message.text()));
  page.on("dialog", (dialog) => faults.push(dialog.message()) && dialog.dismiss());
  page.on("request", (asked) => asked.url().split("#")[0] === url.split("#")[0] || faults.push(asked.url()));
  context.after(async () => {
    await page.close();
    assert.deepEqual(faults, []);
  });
  await page.goto(url);
  return page;
}

const panelText = (page) => page.locator("#details").innerText();
const boxNamed = (page, text) => page.locator(".box", { hasText: text }).first();
const widthOf = async (locator) => (await locator.boundingBox()).width;

async function search(page, query) {
  await page.keyboard.press("/");
  await page.keyboard.insertText(query);
  await page.keyboard.press("Enter");
}

async function saved(page, name) {
  const [download] = await Promise.all([page.waitForEvent("download"), page.getByRole("button", { name }).click()]);
  return readFileSync(await download.path());
}

const sources = {
  "from a file": async () => drawn(`${folder}/stack.onnx`, "--depth", "0"),
  "from the server": async () => (await served(`${folder}/stack.onnx`, "--depth", "0")).url,
};

for (const [source, makeUrl] of Object.entries(sources)) {
  describe(source, () => {
    let url;
    before(async () => (url = await makeUrl()));

    test("it opens with the summary and findings, zooms, pans and fits", async (context) => {
      const page = await open(context, url);
      assert.match(await panelText(page), /Nodes\s+27\s+Parameters\s+1,536[^]*Findings[^]*batch/);
      const box = boxNamed(page, "×6");
      const start = await box.boundingBox();
      await box.hover();
      await page.mouse.wheel(0, -200);
      await page.locator("#world:not([transform$='(1.4)'])").waitFor();
      assert.ok((await widthOf(box)) > 1.3 * start.width);
      await page.keyboard.press("f");
      await page.mouse.move(50, 300);
      await page.mouse.down();
      await page.mouse.move(150, 340, { steps: 2 });
      await page.mouse.up();
      const moved = await box.boundingBox();
      assert.ok(Math.abs(moved.x - start.x - 100) < 2 && Math.abs(moved.y - start.y - 40) < 2);
    });

    test("a block opens in place, shows any copy and closes", async (context) => {
      const page = await open(context, url);
      await boxNamed(page, "×6").dblclick();
      await page.getByLabel("copy").fill("4");
      await page
        .locator(".box")
        .filter({ hasNot: page.locator("text") })
        .last()
        .click();
      assert.match(await panelText(page), /^Add\s+\/layers\.4\/Add/);
      assert.ok(await boxNamed(page, "Reshape").isVisible());
      await page.locator(".frame text", { hasText: "×6" }).dblclick();
      assert.equal(await page.locator(".frame").count(), 0);
    });

    test("a search opens the blocks around a folded node, and links lead on", async (context) => {
      const page = await open(context, url);
      await search(page, "layers.3 leaky");
      assert.match(await panelText(page), /ai\.onnx[^]*alpha\s+0\.125[^]*wide\.3\s+float32 batch×32/);
      assert.equal(await page.getByLabel("copy").inputValue(), "3");
      const [mark, box] = [page.locator("#marks rect"), boxNamed(page, "LeakyRelu")];
      assert.ok(Math.abs((await mark.boundingBox()).y - (await box.boundingBox()).y) < 3);
      await page.getByRole("button", { name: "/layers.3/up/MatMul" }).click();
      assert.match(await panelText(page), /Parameters\s+128\s+MACs\s+128/);
      await page.getByRole("button", { name: "sum.2" }).click();
      assert.match(await panelText(page), /Written by\s+Add \/layers\.2\/Add\s+Read by\s+MatMul \/layers\.3/);
      await page.goBack();
      await page.getByRole("heading", { name: "MatMul" }).waitFor();
    });

    test("the address leads back to a hidden node", async (context) => {
      const page = await open(context, url);
      await search(page, "GRÖßE");
      const again = await open(context, page.url());
      assert.match(await panelText(again), /^Concat\s+target größe[^]*no box[^]*= batch[^]*= -1/);
    });

    test("it saves the picture", async (context) => {
      const page = await open(context, `${url}#node=/layers.0/LeakyRelu`);
      const picture = String(await saved(page, "SVG"));
      assert.match(picture, /^<svg xmlns[^]*>LeakyRelu</);
      const png = await saved(page, "PNG");
      assert.equal(String(png.subarray(1, 4)), "PNG");
      assert.equal(png.readUInt32BE(16), 2 * Number(/width="(\d+)pt"/.exec(picture)[1]));
    });
  });
}

test("the keyboard alone selects, opens, picks a copy and changes the colours", async (context) => {
  const page = await open(context, drawn(`${folder}/stack.onnx`, "--depth", "0"));
  for (const key of ["ArrowDown", "ArrowDown", "Enter", "]", "]"]) await page.keyboard.press(key);
  assert.match(await panelText(page), /\/layers\.2\/up\/MatMul/);
  await page.keyboard.press("Backspace");
  assert.equal(await page.locator(".frame").count(), 0);
  await page.getByLabel("Colour by").selectOption("parameters");
  assert.match(await page.locator("#legend").innerText(), /up to 1\.54 k parameters/);
  await page.keyboard.press("/");
  await page.keyboard.press("Escape");
  await page.locator("#toggle").focus();
  await page.keyboard.press("Escape");
  assert.equal(await page.locator("#stage:focus").count(), 1);
  assert.match(await panelText(page), /×6/);
  await page.keyboard.press("T");
  assert.equal(await page.locator("html").getAttribute("data-theme"), "dark");
});

test("an edge shows its tensor in the picked copy, and a name can be copied", async (context) => {
  const url = `${drawn(`${folder}/stack.onnx`)}#node=/layers.5/LeakyRelu`;
  const page = await open(context, url, { permissions: ["clipboard-read", "clipboard-write"] });
  const { x, y, width } = await page.locator("#marks rect").boundingBox();
  await page.mouse.click(x + width / 2, y - 8);
  await page.getByRole("button", { name: "Copy" }).click();
  await page.getByRole("button", { name: "Copied" }).waitFor();
  assert.equal(await page.evaluate(() => navigator.clipboard.readText()), "wide.5");
});

test("a search finds a node by its module, and the boxes name the modules of its copy", async (context) => {
  const page = await open(context, drawn(`${folder}/stages.onnx`));
  await search(page, "up.2 matmul");
  assert.match(await panelText(page), /widen2[^]*Module\s+stage\/up\.2/);
  assert.equal(await page.getByLabel("copy").inputValue(), "2");
  assert.equal(await page.locator(".box", { hasText: "down.2" }).count(), 1);
  assert.equal(await page.locator(".box", { hasText: "down.0" }).count(), 0);
});

test("two fingers zoom", async (context) => {
  const page = await open(context, drawn(`${folder}/stack.onnx`), { hasTouch: true });
  const [start, touch] = [await widthOf(page.locator("#picture")), await page.context().newCDPSession(page)];
  for (const [type, spread] of [
    ["touchStart", 50],
    ["touchMove", 100],
  ]) {
    const touchPoints = [-1, 1].map((side, id) => ({ id, x: 400 + side * spread, y: 400 }));
    await touch.send("Input.dispatchTouchEvent", { type, touchPoints });
  }
  await touch.send("Input.dispatchTouchEvent", { type: "touchEnd", touchPoints: [] });
  assert.ok(Math.abs((await widthOf(page.locator("#picture"))) / start - 2) < 0.05);
});

test("bodies open, and each call of a function has its own shapes", async (context) => {
  const page = await open(context, `${drawn(`${folder}/calls.onnx`, "--depth", "0")}#node=in_Cos`);
  assert.match(await page.locator("#crumbs").innerText(), /If\s+else_branch\s+Cos/);
  const shapes = [];
  for (const call of ["first_call", "second_call"]) {
    await search(page, call);
    await page.keyboard.press("Enter");
    await page.locator(".box").getByText("Concat", { exact: true }).last().click();
    shapes.push(/Outputs\s+b\s+float32 (\d+)/.exec(await panelText(page))?.[1]);
  }
  assert.deepEqual(shapes, ["6", "12"]);
});

test("large and external weights stay out, and --stats describes them", async (context) => {
  const [stack, external] = [`${folder}/stack.onnx`, `${folder}/external.onnx`];
  assert.doesNotMatch(run(program, "draw", stack, "--format", "html"), /3\.25/);
  assert.doesNotMatch(run(program, "draw", external, "--format", "html"), /1234\.5/);
  const page = await open(context, `${drawn(stack, "--stats")}#tensor=up.3`);
  assert.match(await panelText(page), /float32 4×32[^]*Mean\s+3\.25\s+Deviation\s+0/);
});

test("markup in names is only text, and the policy stops requests", needsShared, async (context) => {
  run("python3", `${shared}/tools/odd_files.py`, `${folder}/odd`);
  const model = run("find", `${folder}/odd`, "-name", "markup-in-names.onnx");
  const page = await open(context, drawn(model));
  await search(page, "<script>");
  assert.match(await panelText(page), /<\/text><script>alert\(1\)<\/script>/);
  assert.equal(await page.locator("script").count(), 2);
  assert.doesNotMatch(String(await saved(page, "SVG")), /<script/);

  const { url } = await served(model);
  const tries = (address) =>
    fetch(address, { mode: "no-cors" }).then(
      () => "answered",
      () => "refused",
    );
  page.removeAllListeners("console");
  assert.equal(await page.evaluate(tries, url), "refused");
});

/** Runs in the page. It opens everything, and lists the boxes that overlap and the lines that slant or pass a box. */
function openAllAndInspect() {
  for (let box; (box = document.querySelector(".box.opens"));)
    box.dispatchEvent(new MouseEvent("dblclick", { bubbles: true }));
  const boxes = [...document.querySelectorAll(".box rect:first-child")].map((rect) => rect.getBBox());
  const meet = (a, b) =>
    a.x + 1 < b.x + b.width && b.x + 1 < a.x + a.width && a.y + 1 < b.y + b.height && b.y + 1 < a.y + a.height;
  const faults = boxes.filter((box, at) => boxes.slice(at + 1).some((other) => meet(box, other))).map(() => "overlap");
  for (const path of document.querySelectorAll(".wire path")) {
    for (const [, ...ends] of path.getAttribute("d").matchAll(/([-\d.e]+),([-\d.e]+)(?=L([-\d.e]+),([-\d.e]+))/g)) {
      const [x, y, toX, toY] = ends.map(Number);
      const line = { x: Math.min(x, toX), y: Math.min(y, toY), width: Math.abs(x - toX), height: Math.abs(y - toY) };
      if (Math.min(line.width, line.height) > 1) faults.push("slant");
      if (boxes.some((box) => box.width > 20 && meet(line, box))) faults.push("crossing");
    }
  }
  return faults;
}

for (const name of ["llama_80l_ts", "loop_if", "local_functions"]) {
  test(`${name} opens down to its operators and stays tidy`, needsShared, async (context) => {
    const page = await open(context, drawn(`${shared}/models/${name}.onnx`, "--depth", "0"));
    assert.deepEqual(await page.evaluate(openAllAndInspect), []);
  });
}

test("the page of a large model is smaller than its skeleton", needsShared, () => {
  const model = `${shared}/models/llama_80l_ts.onnx`;
  assert.ok(statSync(new URL(drawn(model))).size < statSync(model).size);
});

test("the server gives one page, and only under its own names", async () => {
  const { url } = await served(`${folder}/stack.onnx`);
  assert.match(url, /^http:\/\/127\.0\.0\.1:\d+\/$/);
  const status = async (options) => (await once(request(url, options).end(), "response"))[0].resume().statusCode;
  for (const host of ["localhost:9000", "LOCALHOST", "[::1]:80"])
    assert.equal(await status({ headers: { host } }), 200);
  for (const host of ["example.com", "localhost.example.com", "192.0.2.1"])
    assert.equal(await status({ headers: { host } }), 403);
  for (const path of ["/stack.onnx", "/../stack.onnx"]) assert.equal(await status({ path }), 404);
  assert.equal(await status({ method: "DELETE" }), 501);
});

test("the served page follows the model, and outlasts a broken one", async (context) => {
  const model = `${folder}/changing.onnx`;
  copyFileSync(`${folder}/stack.onnx`, model);
  const { server, url } = await served(model);
  const page = await open(context, `${url}#node=flatten`);
  writeFileSync(model, readFileSync(model).subarray(0, 100));
  assert.match(String(await once(server.stderr, "data")), /changing\.onnx/);
  assert.match(await (await fetch(url)).text(), /×6/);
  await page.keyboard.press("t");
  copyFileSync(`${folder}/longer.onnx`, model);
  await page.getByText("×9").first().waitFor();
  assert.match(await panelText(page), /^Reshape/);
  assert.equal(await page.locator("html").getAttribute("data-theme"), "dark");
});

test("the address names a block by a node, and so holds for another model", async (context) => {
  const page = await open(context, drawn(`${folder}/stack.onnx`, "--depth", "0"));
  await boxNamed(page, "×6").dblclick();
  await page.keyboard.press("]");
  const { hash } = new URL(page.url());
  assert.match(hash, /^#block=\/layers\.1\/up\/MatMul&level=\d$/);
  const other = await open(context, drawn(`${folder}/longer.onnx`) + hash);
  assert.match(await panelText(other), /×9[^]*\/layers\.1\/Add/);
});

test("the served page follows external data", async (context) => {
  const { url } = await served(`${folder}/external.onnx`, "--stats");
  const page = await open(context, `${url}#tensor=w`);
  writeFileSync(`${folder}/secret.bin`, new Float32Array([7.25, 7.25]));
  await page.getByText("7.25").first().waitFor();
});
