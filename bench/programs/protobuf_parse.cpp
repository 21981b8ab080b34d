// protobuf_parse MODEL parses a model with libprotobuf, as any C++ program that uses ONNX starts by doing.
#include <fcntl.h>
#include <onnx/onnx-ml.pb.h>

#include <cstdio>
#include <cstdlib>

int main(int argc, char** argv) {
  onnx::ModelProto model;
  if (argc != 2 || !model.ParseFromFileDescriptor(open(argv[1], O_RDONLY))) return 1;
  std::printf("%d nodes\n", model.graph().node_size());
  std::fflush(stdout);
  std::_Exit(0);  // Freeing the model is no part of the job.
}
