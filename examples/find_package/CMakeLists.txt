cmake_minimum_required(VERSION 3.22)
project(draw_model CXX)

find_package(onnxlens 0.1 REQUIRED COMPONENTS core picture)
add_executable(draw_model draw_model.cpp)
target_link_libraries(draw_model PRIVATE onnxlens::core onnxlens::picture)

onnxlens_draw(diagrams MODEL ../digits.onnx OUTPUT digits.svg digits.png OPTIONS --title Digits)
