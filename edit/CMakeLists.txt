# The builder stands alone, so that the tests of every layer can make their models with it.
onnxlens_layer(builder FOLDERS src/builder LINKS onnxlens::schema)
add_library(onnxlens::edit ALIAS onnxlens_builder)
