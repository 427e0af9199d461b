// With an argument, it also runs an item too many.
#include "shared.hpp"

#include <dlfcn.h>

#ifndef PLUGIN
#define PLUGIN "the build did not say where the plugin is"
#endif

int main(int argc, char** /*argv*/) try {
  printMultiples("app", argc > 1 ? 3 : 2);
  for (int load = 0; load < 2; ++load) {
    void* plugin = dlopen(PLUGIN, RTLD_NOW | RTLD_LOCAL);
    if (!plugin) {
      std::puts(dlerror());
      return 1;
    }
    reinterpret_cast<void (*)()>(dlsym(plugin, "runPlugin"))();
    dlclose(plugin);
  }
} catch (const kiln::Error& error) {
  std::puts(error.what());
  return 1;
}
