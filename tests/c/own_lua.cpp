// A host with a Lua of its own, whose functions Ennead must neither clash with nor call. It also throws,
// and uses templates that Luau does, of which the linker keeps one copy.

#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <stdexcept>
#include <string>
#include <vector>

#include "ennead.h"

extern "C" {
int lua_gettop(void *) { return 7; }
void lua_newstate() { std::abort(); }
void lua_close() { std::abort(); }
void lua_pcall() { std::abort(); }
void lua_settop() { std::abort(); }
void lua_error() { std::abort(); }
void lua_pushnumber() { std::abort(); }
void luaL_newstate() { std::abort(); }
void luaopen_base() { std::abort(); }
}

int main() {
  std::printf("own %d\n", lua_gettop(nullptr));

  const char *script = "fx.emitter { rate = 1 }\nerror('on purpose')";
  ennead_options options = ennead_default_options();
  ennead_stage stage;
  ennead_effect effect;
  if (ennead_create_stage(&options, &stage) != ENNEAD_OK) return 1;
  if (ennead_set_file(stage, "main.lua", script, std::strlen(script)) != ENNEAD_OK) return 2;
  try {
    std::vector<std::string> words{"caught "};
    if (ennead_load(stage, ENNEAD_FROM_MEMORY, "main.lua", &effect) == ENNEAD_ERROR_SCRIPT) {
      words.push_back(ennead_last_error()->text);
      throw std::runtime_error(words[0] + words[1]);
    }
  } catch (const std::exception &error) {
    std::puts(error.what());
  }
  return ennead_destroy_stage(stage);
}
