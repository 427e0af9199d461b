#include <dlfcn.h>

int main(int /*argc*/, char** argv) {
  reinterpret_cast<void (*)()>(dlsym(dlopen(argv[1], RTLD_NOW), "runSteps"))();
}
