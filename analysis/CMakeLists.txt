onnxlens_layer(analysis FOLDERS src LINKS onnxlens::schema)
