"""Exports small models of well-known architectures, with seeded random weights. It downloads nothing.

It runs in an environment with the packages of scripts/exporters.txt.
"""

from __future__ import annotations

import argparse
import warnings
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import diffusers
import timm
import torch
import torchvision
import transformers
from torch import nn
from transformers.models.llama.modeling_llama import LlamaMLP

Shape = tuple[int | str, ...]

# The size at which each dynamic dimension is traced. None is 1, which an exporter would take as fixed.
TRACED = {"batch": 2, "images": 3, "sequence": 12, "past": 5, "total": 17, "samples": 8000}
TRACED |= {"height": 64, "width": 96, "rows": 16, "columns": 24}
INTEGERS = {"input_ids", "decoder_input_ids", "attention_mask"}
TEXT: dict[str, Shape] = {"input_ids": ("batch", "sequence"), "attention_mask": ("batch", "sequence")}
ANY_IMAGE: Shape = ("batch", 3, "height", "width")
DECODER = {"hidden_size": 64, "intermediate_size": 128, "num_hidden_layers": 4, "vocab_size": 1000}
GROUPED_HEADS = {"num_attention_heads": 4, "num_key_value_heads": 2}


@dataclass
class Architecture:
    model: Any
    inputs: dict[str, Shape]
    outputs: tuple[str, ...] = ("logits",)
    dynamo: bool = False
    # Gives the outputs of (model, inputs by name). Without it, they are the fields of model(**inputs).
    run: Callable[[Any, dict[str, Any]], Any] | None = None
    opset: int = 18


class Positional(nn.Module):  # type: ignore[misc]
    """An architecture as the exporters want it: tensors in, tensors out."""

    def __init__(self, architecture: Architecture) -> None:
        super().__init__()
        self.architecture, self.model = architecture, architecture.model

    def forward(self, *tensors: Any) -> Any:
        inputs = dict(zip(self.architecture.inputs, tensors, strict=True))
        if self.architecture.run:
            return self.architecture.run(self.model, inputs)
        result = self.model(**inputs)
        return tuple(result[name] for name in self.architecture.outputs)


def classifier(model: Any, side: int = 224, dynamo: bool = False) -> Architecture:
    return Architecture(model, {"image": ("batch", 3, side, side)}, dynamo=dynamo, run=lambda m, x: m(x["image"]))


def unet() -> Architecture:
    def pair(given: int, made: int) -> Any:
        return nn.Sequential(
            nn.Conv2d(given, made, 3, padding=1), nn.ReLU(), nn.Conv2d(made, made, 3, padding=1), nn.ReLU()
        )

    def run(model: Any, inputs: dict[str, Any]) -> Any:
        x, skips = model.stem(inputs["image"]), []
        for down in model.down:
            skips.append(x)
            x = down(torch.max_pool2d(x, 2))
        for up, merge in zip(model.up, model.merge, strict=True):
            x = merge(torch.cat([skips.pop(), up(x)], 1))
        return model.head(x)

    widths = [16, 32, 64, 128]
    parts = {
        "stem": pair(3, 16),
        "down": nn.ModuleList(pair(n, 2 * n) for n in widths),
        "up": nn.ModuleList(nn.ConvTranspose2d(2 * n, n, 2, 2) for n in reversed(widths)),
        "merge": nn.ModuleList(pair(2 * n, n) for n in reversed(widths)),
        "head": nn.Conv2d(16, 2, 1),
    }
    return Architecture(nn.ModuleDict(parts), {"image": ("batch", 3, 256, 256)}, run=run)


def deeplab() -> Architecture:
    model = torchvision.models.segmentation.deeplabv3_mobilenet_v3_large(weights_backbone=None)
    return Architecture(model, {"x": ANY_IMAGE}, ("out",))


def segformer() -> Architecture:
    model = transformers.SegformerForSemanticSegmentation(transformers.SegformerConfig(num_labels=19))
    return Architecture(model, {"pixel_values": ANY_IMAGE})


def detr() -> Architecture:
    backbone = transformers.ResNetConfig(embedding_size=16, hidden_sizes=[32, 64, 128, 256], depths=[2, 2, 2, 2])
    config = transformers.DetrConfig(backbone_config=backbone, d_model=64, encoder_ffn_dim=256, decoder_ffn_dim=256)
    model = transformers.DetrForObjectDetection(config)
    return Architecture(model, {"pixel_values": ANY_IMAGE}, ("logits", "pred_boxes"))


def clip() -> Architecture:
    tower = {"hidden_size": 96, "intermediate_size": 256, "num_attention_heads": 4}
    config = transformers.CLIPConfig(
        text_config=tower | {"num_hidden_layers": 6}, vision_config=tower | {"num_hidden_layers": 8}
    )
    inputs: dict[str, Shape] = {"input_ids": ("batch", "sequence"), "pixel_values": ("images", 3, 224, 224)}
    return Architecture(transformers.CLIPModel(config), inputs, ("logits_per_image",))


def sd_unet() -> Architecture:
    model = diffusers.UNet2DConditionModel(block_out_channels=(32, 64, 128, 128), cross_attention_dim=64)
    inputs: dict[str, Shape] = {
        "sample": ("batch", 4, "rows", "columns"),
        "timestep": ("batch",),
        "encoder_hidden_states": ("batch", "sequence", 64),
    }
    return Architecture(model, inputs, ("noise",), run=lambda m, x: m(**x).sample)


def sd3() -> Architecture:
    model = diffusers.SD3Transformer2DModel(
        sample_size=32,
        num_layers=6,
        attention_head_dim=16,
        num_attention_heads=4,
        joint_attention_dim=48,
        caption_projection_dim=64,
        pooled_projection_dim=32,
        pos_embed_max_size=32,
    )
    inputs: dict[str, Shape] = {
        "hidden_states": ("batch", 16, 32, 32),
        "encoder_hidden_states": ("batch", "sequence", 48),
        "pooled_projections": ("batch", 32),
        "timestep": ("batch",),
    }
    return Architecture(model, inputs, ("sample",))


def vae_decoder() -> Architecture:
    model = diffusers.AutoencoderKL(
        down_block_types=("DownEncoderBlock2D",) * 3,
        up_block_types=("UpDecoderBlock2D",) * 3,
        block_out_channels=(32, 64, 64),
        layers_per_block=2,
    )
    return Architecture(
        model, {"latent": ("batch", 4, 16, 16)}, ("image",), True, lambda m, x: m.decode(x["latent"])[0]
    )


def whisper() -> Architecture:
    config = transformers.WhisperConfig(d_model=96, encoder_ffn_dim=384, decoder_ffn_dim=384, use_cache=False)
    inputs: dict[str, Shape] = {"input_features": ("batch", 80, 3000), "decoder_input_ids": ("batch", "sequence")}
    return Architecture(transformers.WhisperForConditionalGeneration(config), inputs, dynamo=True)


def wav2vec2() -> Architecture:
    config = transformers.Wav2Vec2Config(hidden_size=96, intermediate_size=256, conv_dim=(64,) * 7)
    return Architecture(transformers.Wav2Vec2ForCTC(config), {"input_values": ("batch", "samples")})


def hubert(layers: int, width: int) -> Architecture:
    """In an opset that Debian's libonnx knows."""
    sizes = {"hidden_size": width, "intermediate_size": 4 * width, "num_hidden_layers": layers}
    config = transformers.HubertConfig(**sizes, num_attention_heads=4, conv_dim=(64,) * 7)
    return Architecture(transformers.HubertForCTC(config), {"input_values": ("batch", "samples")}, opset=17)


def conformer() -> Architecture:
    config = transformers.Wav2Vec2ConformerConfig(
        hidden_size=96, intermediate_size=256, num_hidden_layers=4, conv_dim=(32,) * 7, vocab_size=32
    )
    return Architecture(transformers.Wav2Vec2ConformerForCTC(config), {"input_values": ("batch", "samples")})


class RoutedExperts(nn.Module):  # type: ignore[misc]
    """Each expert takes the tokens that chose it, so its shapes depend on the data."""

    def __init__(self, config: Any) -> None:
        super().__init__()
        self.experts = nn.ModuleList(LlamaMLP(config) for _ in range(config.num_local_experts))

    def forward(self, tokens: Any, choices: Any, weights: Any) -> Any:
        total = torch.zeros_like(tokens)
        for number, expert in enumerate(self.experts):
            rows, ranks = torch.where(choices == number)
            total = total.index_add(0, rows, expert(tokens[rows]) * weights[rows, ranks, None])
        return total


def mixtral(routed: bool = False) -> Architecture:
    config = transformers.MixtralConfig(
        **DECODER, **GROUPED_HEADS, num_local_experts=4, use_cache=False, mlp_bias=False
    )
    model = transformers.MixtralForCausalLM(config)
    model.set_experts_implementation("batched_mm")  # The default is a grouped product, which ONNX lacks.
    for layer in model.model.layers if routed else ():
        layer.mlp.experts = RoutedExperts(config)
    return Architecture(model, TEXT, dynamo=not routed)


def mamba() -> Architecture:
    """Its scan is a loop in Python, so the export is unrolled for one length."""
    model = transformers.MambaForCausalLM(transformers.MambaConfig(**DECODER, use_cache=False))
    return Architecture(model, {"input_ids": ("batch", 8)})


def qwen3_cached() -> Architecture:
    model = transformers.Qwen3ForCausalLM(transformers.Qwen3Config(**DECODER, **GROUPED_HEADS, head_dim=16))
    layers = range(DECODER["num_hidden_layers"])
    slots = [f"{layer}.{kind}" for layer in layers for kind in ("key", "value")]

    def run(model: Any, inputs: dict[str, Any]) -> Any:
        cache = transformers.DynamicCache()
        for layer in layers:
            cache.update(inputs[f"past.{layer}.key"], inputs[f"past.{layer}.value"], layer)
        logits = model(inputs["input_ids"], inputs["attention_mask"], past_key_values=cache).logits
        return logits, *(tensor for layer in cache.layers for tensor in (layer.keys, layer.values))

    inputs = TEXT | {"attention_mask": ("batch", "total")} | {f"past.{s}": ("batch", 2, "past", 16) for s in slots}
    return Architecture(model, inputs, ("logits", *(f"present.{slot}" for slot in slots)), run=run)


ARCHITECTURES: dict[str, Callable[[], Architecture]] = {
    "vgg": lambda: classifier(timm.create_model("vgg16_bn", mlp_ratio=0.125)),
    "efficientnet": lambda: classifier(torchvision.models.efficientnet_b0()),
    "convnext": lambda: classifier(timm.create_model("convnext_atto"), dynamo=True),
    "shufflenet": lambda: classifier(torchvision.models.shufflenet_v2_x1_0()),
    "hrnet": lambda: classifier(timm.create_model("hrnet_w18_small_v2")),
    "mobilevit": lambda: classifier(timm.create_model("mobilevit_xxs"), 256),
    "maxvit": lambda: classifier(timm.create_model("maxvit_pico_rw_256"), 256),
    "mixtral_routed": lambda: mixtral(routed=True),
    **{make.__name__: make for make in (unet, deeplab, segformer, detr, clip, sd_unet, sd3, vae_decoder)},
    **{make.__name__: make for make in (whisper, wav2vec2, conformer, mixtral, mamba, qwen3_cached)},
}

# One architecture at the sizes that bench/matrix times.
SIZES = {"usual": lambda: hubert(12, 256), "deep": lambda: hubert(128, 80), "heavy": lambda: hubert(12, 816)}


def example(name: str, shape: Shape) -> Any:
    sizes = [TRACED[dim] if isinstance(dim, str) else dim for dim in shape]
    return torch.randint(1, 100, sizes) if name in INTEGERS else torch.randn(sizes)


def export(name: str, out: Path) -> None:
    torch.manual_seed(0)
    architecture = (ARCHITECTURES | SIZES)[name]()
    model = Positional(architecture).eval()
    for parameter in model.parameters():  # Exporters merge equal weights, such as fresh biases.
        parameter.data += torch.randn_like(parameter) * 0.01
    dynamic = {
        name: {axis: dim for axis, dim in enumerate(shape) if isinstance(dim, str)}
        for name, shape in architecture.inputs.items()
    }
    torch.onnx.export(
        model,
        tuple(example(name, shape) for name, shape in architecture.inputs.items()),
        out,
        input_names=list(architecture.inputs),
        output_names=list(architecture.outputs),
        opset_version=architecture.opset,
        dynamo=architecture.dynamo,
        external_data=False,
        verbose=False,
        **({"dynamic_shapes": (tuple(dynamic.values()),)} if architecture.dynamo else {"dynamic_axes": dynamic}),
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("name", choices=[*ARCHITECTURES, *SIZES, "all"])
    parser.add_argument("out", type=Path, help="the .onnx file to write; for all, a folder that gets those it lacks")
    arguments = parser.parse_args()
    warnings.simplefilter("ignore")  # The tracer warns of each Python value that it freezes.
    if arguments.name != "all":
        export(arguments.name, arguments.out)
    for each in ARCHITECTURES if arguments.name == "all" else ():
        if not (path := arguments.out / f"{each}.onnx").exists():
            export(each, path)
