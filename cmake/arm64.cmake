# A toolchain file for Debian's cross compiler. CTest runs what it builds under qemu-user.
set(CMAKE_SYSTEM_NAME Linux)
set(CMAKE_SYSTEM_PROCESSOR aarch64)
set(CMAKE_CXX_COMPILER aarch64-linux-gnu-g++)
# With qemu's own -L, opening "/" would give that prefix, and external data is opened from there down.
set(CMAKE_CROSSCOMPILING_EMULATOR qemu-aarch64 /usr/aarch64-linux-gnu/lib/ld-linux-aarch64.so.1
                                  --library-path /usr/aarch64-linux-gnu/lib)
