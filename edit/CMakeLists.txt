# The builder stands alone, so that the tests of every layer can make their models with it.
onnxlens_layer(builder FOLDERS src/builder LINKS onnxlens::schema)
if(ONNXLENS_CORE_ONLY)
  return()
endif()
onnxlens_layer(edit FOLDERS src/write src/draft src/changes src/merge src/fold src/simplify
               LINKS onnxlens::builder onnxlens::analysis)
