onnxlens_layer(wire FOLDERS src)
