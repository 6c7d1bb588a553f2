/* Plays one effect three times, hears of its sparks landing, and draws it into a picture with no GPU.
 *
 *   src/capi/build.sh
 *   cc examples/c/main.c -Iinclude target/release/c/libennead.a -lstdc++ -lm -lpthread -ldl -o sparks
 *   ./sparks sparks.ppm
 */

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "ennead.h"

enum { WIDTH = 320, HEIGHT = 180, PIXELS_PER_UNIT = 16, BURSTS = 3, SPARKS = 40 };

static const char SCRIPT[] =
    "local params = fx.params { sparks = 10, tint = '#ff8030' }\n"
    "fx.emitter {\n"
    "  bursts = { { count = params.sparks } },\n"
    "  blend = 'add',\n"
    "  init = {\n"
    "    lifetime = { 0.4, 0.8 }, size = 0.8, color = params.tint,\n"
    "    shape.sphere { radius = 0.2, speed = { 3, 8 } },\n"
    "  },\n"
    "  process = force.gravity(6),\n"
    "  target = { alpha = 0 },\n"
    "  complete = function(p) fx.send('landed', { at = p.position }) end,\n"
    "}\n";

/* In linear light. */
static float picture[HEIGHT][WIDTH][3];

static void check(ennead_status status) {
  if (status < 0) {
    fprintf(stderr, "%s\n", ennead_last_error()->text);
    exit(EXIT_FAILURE);
  }
}

static void play(ennead_stage stage, ennead_effect effect, float x, float scale, const char *tint) {
  const ennead_value parameters[] = {
      {.name = "sparks", .type = ENNEAD_VALUE_NUMBER, .number = SPARKS},
      {.name = "tint", .type = ENNEAD_VALUE_TEXT, .text = tint},
  };
  ennead_play_def def = ennead_default_play();
  ennead_instance instance;
  def.position[0] = x;
  def.scale = scale;
  def.parameters = parameters;
  def.parameter_count = sizeof parameters / sizeof *parameters;
  check(ennead_play(stage, effect, &def, &instance));
}

/* Does a GPU's work for ENNEAD_BLEND_ALPHA: texture(uv) * color, over what is there. */
static void draw_sprite(const ennead_sprite *sprite, const ennead_image *image) {
  const float *right = sprite->right, *up = sprite->up, *region = sprite->region;
  const float area = right[0] * up[1] - right[1] * up[0];
  const float reach = PIXELS_PER_UNIT * (hypotf(right[0], right[1]) + hypotf(up[0], up[1]));
  const float middle_x = WIDTH / 2 + PIXELS_PER_UNIT * sprite->center[0];
  const float middle_y = HEIGHT / 2 - PIXELS_PER_UNIT * sprite->center[1];

  for (int row = (int)fmaxf(middle_y - reach, 0); row < fminf(middle_y + reach, HEIGHT); row++) {
    for (int column = (int)fmaxf(middle_x - reach, 0); column < fminf(middle_x + reach, WIDTH); column++) {
      const float dx = (column + 0.5f - middle_x) / PIXELS_PER_UNIT;
      const float dy = (middle_y - row - 0.5f) / PIXELS_PER_UNIT;
      const float x = (dx * up[1] - dy * up[0]) / area, y = (dy * right[0] - dx * right[1]) / area;
      if (!(fabsf(x) < 0.999f && fabsf(y) < 0.999f)) continue;

      const size_t u = (size_t)(image->width * (region[0] + (region[2] - region[0]) * (1 + x) / 2));
      const size_t v = (size_t)(image->height * (region[1] + (region[3] - region[1]) * (1 - y) / 2));
      const uint8_t *texel = image->pixels + 4 * (v * image->width + u);
      const float behind = 1 - sprite->color[3] * texel[3] / 255;
      for (int channel = 0; channel < 3; channel++) {
        float *light = &picture[row][column][channel];
        *light = sprite->color[channel] * powf(texel[channel] / 255.0f, 2.2f) + *light * behind;
      }
    }
  }
}

static size_t draw(ennead_stage stage) {
  ennead_view view = ennead_default_view();
  ennead_draw_list list;
  view.pixel_size = 1.0f / PIXELS_PER_UNIT;
  view.sprite_instances = true;
  check(ennead_draw(stage, &view, &list));

  for (size_t b = 0; b < list.batch_count; b++) {
    const ennead_batch *batch = &list.batches[b];
    if (batch->geometry != ENNEAD_GEOMETRY_SPRITES || batch->blend != ENNEAD_BLEND_ALPHA) continue;
    for (size_t s = 0; s < batch->count; s++) draw_sprite(&list.sprites[batch->first + s], batch->image);
  }
  return list.sprite_count;
}

static bool save(const char *path) {
  FILE *file = fopen(path, "wb");
  if (!file) return false;
  fprintf(file, "P6 %d %d 255\n", WIDTH, HEIGHT);
  for (int at = 0; at < WIDTH * HEIGHT * 3; at++) {
    const float light = picture[at / 3 / WIDTH][at / 3 % WIDTH][at % 3];
    fputc((int)(255 * powf(fminf(light, 1), 1 / 2.2f)), file);
  }
  return fclose(file) == 0;
}

int main(int argc, char **argv) {
  const char *path = argc > 1 ? argv[1] : "sparks.ppm";
  ennead_options options = ennead_default_options();
  ennead_stage stage;
  ennead_effect effect;
  options.max_seconds = 300; /* Time enough under valgrind. */
  check(ennead_create_stage(&options, &stage));
  check(ennead_set_file(stage, "sparks.lua", SCRIPT, strlen(SCRIPT)));
  check(ennead_load(stage, ENNEAD_FROM_MEMORY, "sparks.lua", &effect));

  play(stage, effect, -6, 0.7f, "#40a0ff");
  play(stage, effect, 0, 1.4f, "#ff8030");
  play(stage, effect, 6, 1.0f, "#60ff60");

  int landed = 0, finished = 0;
  size_t drawn = 0;
  for (int frame = 1; frame <= 30; frame++) {
    ennead_event event;
    check(ennead_advance(stage, 1.0 / 30));
    while (ennead_poll_event(stage, &event) == ENNEAD_OK) {
      switch (event.type) {
        case ENNEAD_EVENT_SENT: landed += strcmp(event.text, "landed") == 0; break;
        case ENNEAD_EVENT_FINISHED: finished++; break;
        default: fprintf(stderr, "%s\n", event.text);
      }
    }
    if (frame == 9) drawn = draw(stage);
  }
  check(ennead_destroy_stage(stage));

  if (!save(path)) {
    perror(path);
    return EXIT_FAILURE;
  }
  printf("%zu sparks drawn in %s, %d landed, %d bursts finished\n", drawn, path, landed, finished);
  const bool is_whole = drawn == BURSTS * SPARKS && landed == BURSTS * SPARKS && finished == BURSTS;
  return is_whole ? EXIT_SUCCESS : EXIT_FAILURE;
}
