/* Stands in for Vulkan's loader, at the path LOADER. Once there is a file named `lose`, the device is lost at the
 * next call of the function that $LOST_AT names, as it is when a driver resets. */

#include <dlfcn.h>
#include <stdatomic.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { VK_ERROR_DEVICE_LOST = -4 };

typedef void (*Function)(void);
typedef Function (*Finder)(void *, const char *);

static Finder find_for_device;
static int (*real_submit)(void *, uint32_t, const void *, uint64_t);
static int (*real_wait)(void *, const void *, uint64_t);

static int is_lost(const char *function) {
  static atomic_int lost;
  if (!strcmp(function, getenv("LOST_AT")) && !access("lose", F_OK)) lost = 1;
  return lost;
}

static int submit(void *queue, uint32_t count, const void *work, uint64_t fence) {
  return is_lost("vkQueueSubmit") ? VK_ERROR_DEVICE_LOST : real_submit(queue, count, work, fence);
}

static int wait_for(void *device, const void *semaphores, uint64_t timeout) {
  int result = real_wait(device, semaphores, timeout);
  return is_lost("vkWaitSemaphores") ? VK_ERROR_DEVICE_LOST : result;
}

static Function find(void *device, const char *name) {
  Function real = find_for_device(device, name);
  if (!strcmp(name, "vkQueueSubmit")) return real_submit = (void *)real, (Function)submit;
  if (!strcmp(name, "vkWaitSemaphores")) return real_wait = (void *)real, (Function)wait_for;
  return real;
}

Function vkGetInstanceProcAddr(void *instance, const char *name) {
  Function real = ((Finder)dlsym(dlopen(LOADER, RTLD_NOW), "vkGetInstanceProcAddr"))(instance, name);
  if (real && !strcmp(name, "vkGetDeviceProcAddr")) return find_for_device = (Finder)real, (Function)find;
  return real;
}
