// Starts the page.
import { camera, fitAll, followPointers, showStart, stage, zoomBy } from "./camera.js";
import { byId } from "./dom.js";
import { chooseBox, followKeys, toggleNearest } from "./keys.js";
import { followMinimap, updateMinimap } from "./minimap.js";
import { data } from "./model.js";
import { shownBy } from "./paint.js";
import { shownVertex, valuesReadBy } from "./parts.js";
import { savePng, saveSvg } from "./save.js";
import { followSearch } from "./search.js";
import { actions, keepLooks, state } from "./state.js";
import { backToOverview, choose, followAddress, goTo, pickCopy, repaint, toggle, view } from "./view.js";

/** @param {Event} event */
function shownAt({ target }) {
  const element = target instanceof Element && target.closest(".box, .frame, .wire");
  return element ? shownBy.get(element) : undefined;
}

function followClicks() {
  stage.addEventListener("click", (event) => {
    const shown = shownAt(event);
    if (!shown) return choose(null);
    if ("rect" in shown) return chooseBox(shown);
    const [from, to] = data.links[shown.links[0]];
    choose({ kind: "tensors", values: valuesReadBy(shown.links), vertex: shownVertex(from >= 0 ? from : to) });
  });
  stage.addEventListener("dblclick", (event) => {
    const shown = shownAt(event);
    if (shown && "rect" in shown) toggleNearest(shown.part);
  });
}

function followToolbar() {
  const buttons = {
    "zoom-in": () => zoomBy(1.25),
    "zoom-out": () => zoomBy(0.8),
    fit: fitAll,
    "save-svg": saveSvg,
    "save-png": savePng,
    overview() {
      backToOverview();
      showStart();
    },
    theme() {
      state.theme = state.theme === "dark" ? "light" : "dark";
      repaint();
    },
  };
  for (const [id, action] of Object.entries(buttons)) byId(id).addEventListener("click", action);
  const coloring = /** @type {HTMLSelectElement} */ (byId("coloring"));
  if (!data.nodes.ms) coloring.querySelector("[value=ms]")?.remove();
  coloring.value = state.coloring;
  coloring.addEventListener("change", () => {
    state.coloring = /** @type {Coloring} */ (coloring.value);
    repaint();
  });
}

/** A server that has stopped may start again, so a failure only means to ask later. */
async function followServer() {
  const answer = await fetch(location.pathname, { method: "HEAD" }).catch(() => null);
  if (answer?.ok && answer.headers.get("ETag") !== `"${data.version}"`) location.reload();
  else setTimeout(followServer, 500);
}

Object.assign(actions, { goTo, toggle, pickCopy });
document.title = data.title || "onnxlens";
camera.onMove = updateMinimap;
camera.extent = view.scene.size;
showStart();
followAddress();
addEventListener("hashchange", () => location.hash !== view.address && followAddress());
addEventListener("resize", updateMinimap);
followPointers();
followClicks();
followMinimap();
followToolbar();
followSearch();
followKeys();
if (data.version) {
  addEventListener("pagehide", keepLooks);
  setTimeout(followServer, 500);
}
