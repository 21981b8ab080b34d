onnxlens_layer(schema FOLDERS src LINKS onnxlens::wire)
