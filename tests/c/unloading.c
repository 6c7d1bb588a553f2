/* Loads the library, runs an effect on every kind of thread that it has, and unloads it, three times.
 * A thread that was left running would wake in code that is gone. */

#include <assert.h>
#include <dlfcn.h>
#include <inttypes.h>
#include <pthread.h>
#include <stdio.h>
#include <unistd.h>

#include "ennead.h"

static void *library;
#define CALL(name, ...) ((__typeof__(name) *)dlsym(library, #name))(__VA_ARGS__)

static void *run(void *script) {
  ennead_options options = CALL(ennead_default_options);
  ennead_play_def play = CALL(ennead_default_play);
  ennead_stage stage;
  ennead_effect effect;
  ennead_instance instance;
  bool reloaded;
  uint64_t particles;
  options.threads = 3;
  assert(CALL(ennead_create_stage, &options, &stage) == ENNEAD_OK);
  assert(CALL(ennead_load, stage, ENNEAD_FROM_DISK, script, &effect) == ENNEAD_OK);
  assert(CALL(ennead_play, stage, effect, &play, &instance) == ENNEAD_OK);
  assert(CALL(ennead_reload_if_saved, stage, &reloaded) == ENNEAD_OK);
  assert(CALL(ennead_advance, stage, 0.5) == ENNEAD_OK);
  assert(CALL(ennead_count_particles, stage, &particles) == ENNEAD_OK);
  assert(CALL(ennead_destroy_stage, stage) == ENNEAD_OK);
  printf("%" PRIu64 " particles, ", particles);
  return NULL;
}

int main(int argc, char **argv) {
  assert(argc == 3);
  for (int round = 0; round < 3; round++) {
    /* The system keeps a library mapped until the threads that have called it end. */
    pthread_t caller;
    library = dlopen(argv[1], RTLD_NOW);
    assert(library);
    assert(pthread_create(&caller, NULL, run, argv[2]) == 0 && pthread_join(caller, NULL) == 0);
    assert(dlclose(library) == 0);
    puts(dlopen(argv[1], RTLD_NOW | RTLD_NOLOAD) ? "still loaded" : "unloaded");
    usleep(100000);
  }
  return 0;
}
