// The picture as it stands, as a file.
import { camera } from "./camera.js";
import { currentTheme } from "./colors.js";
import { byId, html, svg } from "./dom.js";
import { data } from "./model.js";

function pictureText() {
  const [width, height] = camera.extent.map(Math.ceil);
  const paper = svg("rect", { width, height, fill: currentTheme().paper });
  const size = { width: `${width}pt`, height: `${height}pt`, viewBox: `0 0 ${width} ${height}` };
  const layers = [...byId("world").children].map((layer) => layer.cloneNode(true));
  return new XMLSerializer().serializeToString(svg("svg", size, paper, ...layers));
}

/**
 * @param {Blob} file
 * @param {string} extension
 */
function download(file, extension) {
  const href = URL.createObjectURL(file);
  html("a", { href, download: `${data.title || "model"}.${extension}` }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

export const saveSvg = () => download(new Blob([pictureText()], { type: "image/svg+xml" }), "svg");

/** With two pixels to the point, or as many as every browser's canvas holds. */
export async function savePng() {
  const [width, height] = camera.extent;
  const scale = Math.min(2, 32_000 / Math.max(width, height), Math.sqrt(1e8 / (width * height)));
  const image = html("img", { src: `data:image/svg+xml,${encodeURIComponent(pictureText())}` });
  await image.decode();
  const canvas = html("canvas", { width: Math.ceil(width * scale), height: Math.ceil(height * scale) });
  canvas.getContext("2d")?.drawImage(image, 0, 0, canvas.width, canvas.height);
  canvas.toBlob((file) => file && download(file, "png"));
}
