onnxlens_layer(edit FOLDERS src LINKS onnxlens::schema)
