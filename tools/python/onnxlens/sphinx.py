"""The Sphinx extension: `extensions = ["onnxlens.sphinx"]` adds the directive `onnx-model`.

Reading a document only notes what to draw, since the builder decides the format, and builders share the parsed
documents. The picture is drawn when the document is written.
"""

from __future__ import annotations

import hashlib
import re
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar

from docutils import nodes
from docutils.parsers.rst import directives
from sphinx.directives.patches import Figure
from sphinx.util import logging

import onnxlens

if TYPE_CHECKING:
    from sphinx.application import Sphinx

    from ._options import Format

logger = logging.getLogger(__name__)

FORMATS: dict[str, Format] = {"image/svg+xml": "svg", "application/pdf": "pdf", "image/png": "png"}


def _items(text: str | None) -> list[str]:
    """Commas or line breaks divide them."""
    return [item.strip() for item in re.split(r"[,\n]", directives.unchanged_required(text or "")) if item.strip()]


def _dims(text: str | None) -> dict[str, int]:
    pairs = (item.rpartition("=") for item in _items(text))
    return {name.strip(): int(size) for name, _, size in pairs}


def _shapes(text: str | None) -> dict[str, list[int]]:
    size = r"\d+(?:\s*[x×,]\s*\d+)*"
    entry = rf"\s*([^=,\n]+?)\s*=\s*({size})\s*(?:,|$)"
    text = (text or "").strip().replace("\n", ",").replace(",,", ",")
    if not re.fullmatch(f"(?:{entry})+", text):
        raise ValueError("a shape looks like input=1x3x224x224")
    return {name: [int(each) for each in re.findall(r"\d+", sizes)] for name, sizes in re.findall(entry, text)}


def _is_off(text: str | None) -> bool:
    directives.flag(text or "")
    return False


# The command's flag, the keyword of `Model.draw`, and how to read the value.
OPTIONS: dict[str, tuple[str, Callable[[Any], object]]] = {
    "detail": ("detail", directives.unchanged_required),
    "depth": ("depth", directives.nonnegative_int),
    "expand": ("expand", _items),
    "collapse": ("collapse", _items),
    "focus": ("focus", directives.unchanged_required),
    "around": ("around", directives.unchanged_required),
    "hops": ("hops", directives.nonnegative_int),
    "from": ("from_", _items),
    "to": ("to", _items),
    "highlight": ("highlight", _items),
    "title": ("title", directives.unchanged),
    "direction": ("direction", directives.unchanged_required),
    "theme": ("theme", directives.unchanged_required),
    "color-by": ("color_by", directives.unchanged_required),
    "no-legend": ("legend", _is_off),
    "dim": ("dims", _dims),
    "shape": ("shapes", _shapes),
    "profile": ("profile", directives.unchanged_required),
    "max-boxes": ("max_boxes", directives.nonnegative_int),
}


class onnx_model(nodes.General, nodes.Element):
    """Stands where the picture will be. It has an image's attributes, and `model` and `drawing`."""


class ModelDirective(Figure):
    """A figure whose image is drawn from a model."""

    option_spec: ClassVar[dict[str, Any]] = {
        **(Figure.option_spec or {}),
        **{flag: read for flag, (_, read) in OPTIONS.items()},
    }

    def run(self) -> list[nodes.Node]:
        drawing = {keyword: self.options.pop(flag) for flag, (keyword, _) in OPTIONS.items() if flag in self.options}
        if "profile" in drawing:
            drawing["profile"] = self._depend_on(drawing["profile"])
        model = self._depend_on(self.arguments[0].strip())
        self.options.setdefault("alt", f"Diagram of {Path(model).name}")
        result = super().run()
        for image in list(result[0].findall(nodes.image))[:1]:
            placeholder = onnx_model(**image.attributes, model=model, drawing=drawing)
            placeholder.source, placeholder.line = self.state_machine.get_source_and_line(self.lineno)
            image.parent.replace(image, placeholder)
        return result

    def _depend_on(self, path: str) -> str:
        """Gives the path from the source folder."""
        env = self.state.document.settings.env
        relative, _ = env.relfn2path(path)
        env.note_dependency(relative)
        return str(relative)


def _draw(app: Sphinx, placeholder: onnx_model, docname: str) -> nodes.Element:
    attributes = dict(placeholder.attributes)
    path = Path(app.srcdir, attributes.pop("model"))
    drawing = {**app.config.onnxlens_options, **attributes.pop("drawing")}
    if "profile" in drawing:
        drawing["profile"] = Path(app.srcdir, drawing["profile"])
    model = onnxlens.open(path)
    media_type = next((each for each in FORMATS if each in app.builder.supported_image_types), None)
    if media_type is None:
        summary = str(model).replace(str(path), path.name, 1)
        return nodes.literal_block(summary, summary, language="text")

    picture = model.draw(format=FORMATS[media_type], **drawing)
    # A new picture has a new name, so no browser shows an old one.
    stem = re.sub(r"[^A-Za-z0-9]+", "-", path.stem)
    file = Path(app.doctreedir, "onnxlens", f"{stem}-{hashlib.sha256(picture.data).hexdigest()[:12]}.{picture.format}")
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_bytes(picture.data)
    app.env.images.add_file(docname, str(file))
    return nodes.image(**attributes | {"uri": str(file), "candidates": {media_type: str(file)}})


def draw_models(app: Sphinx, doctree: nodes.document, docname: str) -> None:
    for placeholder in list(doctree.findall(onnx_model)):
        try:
            drawn = _draw(app, placeholder, docname)
        except (onnxlens.Error, TypeError) as error:
            logger.warning("%s", error, location=placeholder, type="onnxlens", subtype="draw")
            drawn = nodes.literal_block(placeholder["alt"], placeholder["alt"], language="text")
        placeholder.parent.replace(placeholder, drawn)


def setup(app: Sphinx) -> dict[str, Any]:
    app.add_config_value("onnxlens_options", {}, "env", types=[dict])
    app.add_directive("onnx-model", ModelDirective)
    app.connect("doctree-resolved", draw_models)
    return {"version": onnxlens.__version__, "env_version": 1, "parallel_read_safe": True, "parallel_write_safe": True}
