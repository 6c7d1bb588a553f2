/* Ennead for C and C++: load a particle effect once, play it many times, and draw it yourself.
 *
 *   ennead_options options = ennead_default_options();
 *   ennead_create_stage(&options, &stage);
 *   ennead_load(stage, ENNEAD_FROM_DISK, "explosion.lua", &effect);
 *
 *   ennead_play_def play = ennead_default_play();          whenever something explodes
 *   ennead_play(stage, effect, &play, &instance);
 *
 *   ennead_advance(stage, seconds);                        in every frame
 *   while (ennead_poll_event(stage, &event) == ENNEAD_OK) { ... }
 *   ennead_draw(stage, &view, &list);
 *
 * IDS. A stage, an effect and an instance are each known by a 64-bit id. It is never 0 and never used
 * twice, so an id that is stale, or that belongs to another stage, is an error and never reaches
 * something else.
 *
 * ERRORS. A function that can fail returns a status, which is below 0 for an error, and
 * ennead_last_error() then has the message. A call that fails sets its outputs to zero. A null pointer
 * is an error, except for an array whose count is 0. No exception or panic leaves the library.
 *
 * STRINGS are UTF-8 and end with a 0 byte. The library copies all that it is given, and keeps no pointer
 * of yours.
 *
 * POINTERS that it gives you are its own: never free them or write through them. Each function says how
 * long they last, and none outlasts its stage.
 *
 * THREADS. Any thread may call any function. Calls on one stage take turns, and separate stages run side
 * by side. A call that ends a pointer's life does so whichever thread makes it. Scripts run within your
 * call, and the library never calls you. Its own threads have all ended once the last stage is destroyed,
 * and it may then be unloaded.
 *
 * STRUCTS keep their size and layout in later versions, whose new fields take the place of `reserved`.
 * So start from the struct's default function, and leave `reserved` at zero. Later versions may also add
 * constants: pass over an event whose type you do not know.
 *
 * LUAJIT. Without the lines that start with '#', and those between `#ifdef __cplusplus` and its `#endif`,
 * this file is ready for ffi.cdef. */

#ifndef ENNEAD_H
#define ENNEAD_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef uint64_t ennead_stage;    /* Holds effects, and steps their instances together. */
typedef uint64_t ennead_effect;   /* A loaded script. */
typedef uint64_t ennead_instance; /* One playing of an effect. */

/* The library's version, such as "0.1.0". It lasts for ever. */
const char *ennead_version(void);

/* ---- Errors ------------------------------------------------------------------------------------- */

typedef int32_t ennead_status;
enum {
  ENNEAD_OK = 0,
  ENNEAD_NO_EVENT = 1,        /* From ennead_poll_event alone. It is no error. */
  ENNEAD_ERROR_ARGUMENT = -1, /* A stale id, a null pointer, or a name or value that is not taken. */
  ENNEAD_ERROR_SCRIPT = -2,   /* The script has a mistake in it, or raised an error. */
  ENNEAD_ERROR_FILE = -3,     /* A script, model or image is missing or damaged. */
  ENNEAD_ERROR_LIMIT = -4,    /* Too much time or memory, or too many instances. */
  ENNEAD_ERROR_INTERNAL = -5  /* A bug in Ennead. The stage can then only be destroyed. */
};

/* No string is null: one that does not apply is empty. */
typedef struct ennead_error {
  ennead_status status;
  uint32_t line;           /* From 1, or 0 if there is none. */
  const char *text;        /* The whole of it, as "file:line: message". */
  const char *message;     /* The cause alone. */
  const char *file;        /* The script at fault. */
  const char *source_line; /* The text of the line at fault. */
  uint64_t reserved[4];
} ennead_error;

/* The error of the last call that failed on this thread, or one whose status is ENNEAD_OK. It is never
 * null, and lasts until another call fails on this thread or the thread ends. */
const ennead_error *ennead_last_error(void);

/* ---- Stages ------------------------------------------------------------------------------------- */

/* The defaults are in brackets. */
typedef struct ennead_options {
  uint64_t seed;            /* The seed of every random number. [0] */
  double hz;                /* Steps a second, from 1 to 10,000, for every effect. [60] */
  uint32_t threads;         /* Threads for a step, yours among them, or 0 for every core. [0] */
  bool interpret;           /* Interpret every hook rather than compile it. [false] */
  bool jit;                 /* Write machine code at run time. The results are the same without. [true] */
  bool interpolate;         /* Keep the step before, so that drawing is smooth between steps. [true] */
  bool watch;               /* Let ennead_reload_if_saved watch for saves. [true] */
  bool confine;             /* Read nothing outside a script's own folder and `allow`. [false] */
  const char *const *allow; /* Further folders that fx.data, or a confined script, may read. [none] */
  size_t allow_count;
  size_t max_particles;     /* Births past it are skipped. [16,000,000] */
  size_t max_memory_mib;    /* For Lua. [512] */
  size_t max_data_mib;      /* For particles, trails, meshes and images. [4,096] */
  double max_seconds;       /* For one load, or one step. [10] */
  uint64_t reserved[8];
} ennead_options;

ennead_options ennead_default_options(void);

/* A stage keeps no history, so its memory does not grow with time. */
ennead_status ennead_create_stage(const ennead_options *options, ennead_stage *stage);

/* Frees the stage with its effects, instances and files. */
ennead_status ennead_destroy_stage(ennead_stage stage);

/* Takes the fixed steps that fit in `seconds` and keeps the rest for the next call, so that the result
 * does not depend on your frame rate. It takes every step that is due: cap `seconds` if you can stall.
 * More than 2^32 steps are refused. An error in an instance is no error here, but an ENNEAD_EVENT_FAILED. */
ennead_status ennead_advance(ennead_stage stage, double seconds);

/* Takes one step. */
ennead_status ennead_step(ennead_stage stage);

/* The particles that are alive, in all instances. */
ennead_status ennead_count_particles(ennead_stage stage, uint64_t *count);

/* ---- Values ------------------------------------------------------------------------------------- */

typedef int32_t ennead_value_type;
enum {
  ENNEAD_VALUE_NUMBER = 0,   /* `number` */
  ENNEAD_VALUE_BOOL = 1,     /* `number`, which is 0 for false */
  ENNEAD_VALUE_VECTOR = 2,   /* x, y and z in `vector` */
  ENNEAD_VALUE_COLOR = 3,    /* linear red, green and blue in `vector` */
  ENNEAD_VALUE_ROTATION = 4, /* a quaternion's x, y, z and w in `vector` */
  ENNEAD_VALUE_TEXT = 5      /* `text`. A parameter of another type reads it, as "#ff8800" or "1,2,3". */
};

/* A parameter, or a field of an event. Only what its type names is read.
 *
 *   ennead_value sparks = { .name = "sparks", .type = ENNEAD_VALUE_NUMBER, .number = 30 }; */
typedef struct ennead_value {
  const char *name;
  ennead_value_type type;
  float vector[4];
  double number;
  const char *text;
} ennead_value;

/* ---- Effects ------------------------------------------------------------------------------------ */

/* Where a script comes from, with the modules, images, models, fonts, data and effects that it names. */
typedef int32_t ennead_origin;
enum {
  ENNEAD_FROM_DISK = 0,    /* `name` is a path. */
  ENNEAD_FROM_MEMORY = 1,  /* `name` was given to ennead_set_file. The disk is never touched. */
  ENNEAD_FROM_BUILTINS = 2 /* `name` is one of Ennead's own effects, such as "explosion". */
};

/* Gives the stage a file, or replaces the one of that name, which counts as a save. Names are paths:
 * "fx/boom.lua" finds its "ring.png" as "fx/ring.png". */
ennead_status ennead_set_file(ennead_stage stage, const char *name, const void *bytes, size_t size);

/* It is an error if the stage has no such file. */
ennead_status ennead_remove_file(ennead_stage stage, const char *name);

/* Loads a script and runs its top level once, to check it. Loading is slow and playing is cheap. */
ennead_status ennead_load(ennead_stage stage, ennead_origin origin, const char *name, ennead_effect *effect);

/* Kills the effect's instances, and frees it. */
ennead_status ennead_unload(ennead_stage stage, ennead_effect effect);

/* The names and defaults of the script's fx.params. They last until this is next called on the stage. */
ennead_status ennead_get_parameters(ennead_stage stage, ennead_effect effect, const ennead_value **values,
                                    size_t *count);

/* Reads the effect's files again, and reloads it if any has changed since the last attempt. Its instances
 * keep their particles and their clocks. After an error the old script runs on. */
ennead_status ennead_reload(ennead_stage stage, ennead_effect effect, bool *reloaded);

/* Reloads from another script, as if it had been saved over this one. */
ennead_status ennead_reload_from(ennead_stage stage, ennead_effect effect, ennead_origin origin,
                                 const char *name);

/* Reloads each effect whose files have been saved. It is cheap enough for every frame, and reports a
 * broken save once. The first call starts watching; without the option `watch`, it does nothing. */
ennead_status ennead_reload_if_saved(ennead_stage stage, bool *reloaded);

/* ---- Instances ---------------------------------------------------------------------------------- */

typedef struct ennead_play_def {
  float position[3];              /* [0, 0, 0] */
  float rotation[4];              /* A quaternion's x, y, z and w. [0, 0, 0, 1] */
  float scale;                    /* [1] */
  double speed;                   /* It scales time, and 0 pauses. [1] */
  bool has_seed;                  /* Without a seed, each instance differs. [false] */
  uint64_t seed;
  const ennead_value *parameters; /* In place of the script's defaults. [none] */
  size_t parameter_count;
  uint64_t reserved[8];
} ennead_play_def;

ennead_play_def ennead_default_play(void);

/* Starts an instance, with a clock, locals and parameters of its own. It is freed when it finishes, which
 * is when nothing of it is alive and it has no births, timeline or handler left. Its id is stale from
 * then on, so for an effect that ends by itself you need not keep it. */
ennead_status ennead_play(ennead_stage stage, ennead_effect effect, const ennead_play_def *def,
                          ennead_instance *instance);

/* These move the instance's emitters over the next step, and leave behind particles in world space. */
ennead_status ennead_set_position(ennead_stage stage, ennead_instance instance, float x, float y, float z);
ennead_status ennead_set_rotation(ennead_stage stage, ennead_instance instance, float x, float y, float z,
                                  float w);

/* Scales all of it about its position, live particles too. */
ennead_status ennead_set_scale(ennead_stage stage, ennead_instance instance, float scale);

/* Scales its time, and 0 pauses it. */
ennead_status ennead_set_speed(ennead_stage stage, ennead_instance instance, double speed);

/* Sets the parameter that `value` names, for this instance alone. If the script's top level read it, that
 * runs again, as after a save. */
ennead_status ennead_set_parameter(ennead_stage stage, ennead_instance instance, const ennead_value *value);

/* Sends an event to the instance's fx.on(name, ...) handlers, which run in the next step. */
ennead_status ennead_send(ennead_stage stage, ennead_instance instance, const char *name,
                          const ennead_value *values, size_t count);

/* Ends its births, and lets its particles live out. */
ennead_status ennead_stop(ennead_stage stage, ennead_instance instance);

/* Ends it at once, with its particles. */
ennead_status ennead_kill(ennead_stage stage, ennead_instance instance);

/* Alone among these, it takes a stale id: whatever is not playing on the stage has finished. */
ennead_status ennead_is_finished(ennead_stage stage, ennead_instance instance, bool *finished);

/* The instance's particles that are alive. */
ennead_status ennead_count_particles_of(ennead_stage stage, ennead_instance instance, uint64_t *count);

/* The instances that you played and that have not finished, from the oldest. The array lasts until this is
 * next called on the stage, so you may kill them as you walk it. */
ennead_status ennead_get_instances(ennead_stage stage, const ennead_instance **instances, size_t *count);

/* ---- Events ------------------------------------------------------------------------------------- */

typedef int32_t ennead_event_type;
enum {
  ENNEAD_EVENT_SENT = 1,     /* The script called fx.send: `instance`, `text` for its name, and `values`. */
  ENNEAD_EVENT_FINISHED = 2, /* `instance` has finished. */
  ENNEAD_EVENT_FAILED = 3,   /* `instance` met `error`, and is paused until a reload or a kill. */
  ENNEAD_EVENT_PRINT = 4,    /* A script printed `text`. */
  ENNEAD_EVENT_WARNING = 5   /* `text` tells of something amiss, such as skipped births. */
};

typedef struct ennead_event {
  ennead_event_type type;
  ennead_instance instance;   /* 0 if it has none. */
  const char *text;           /* Never null. For a failure it is the error's `text`. */
  const ennead_value *values;
  size_t value_count;
  /* Vectors in `values` are in the sender's own space. To take a point to the world, scale it, rotate it
   * and add `position`. */
  float position[3];
  float rotation[4];
  float scale[3];
  const ennead_error *error;  /* Null but for a failure. */
  uint64_t reserved[4];
} ennead_event;

/* Takes the next event, or returns ENNEAD_NO_EVENT. What it points to lasts until this is next called on
 * the stage. Prints and warnings come first, and go nowhere else. If 1,000 of them are waiting, further
 * ones are dropped, and a warning says how many. Past 16 MiB of other events, the oldest are dropped. */
ennead_status ennead_poll_event(ennead_stage stage, ennead_event *event);

/* ---- Drawing ------------------------------------------------------------------------------------ */

/* A draw list is batches in drawing order, over arrays that you upload as they are. Positions are in the
 * world, and both sides of a triangle are drawn. Colours are linear light, may be above 1, and are
 * premultiplied, as images are. So one shader draws everything: texture(uv) * color.
 * docs/draw-lists.md says how the result differs from the viewer's. */

/* Your camera. Sprites face it, and what is translucent is sorted by its distance in front of it. */
typedef struct ennead_view {
  /* From the world to an eye that looks along -z with +y up, column by column as in OpenGL. It may turn,
   * move and mirror, but not scale. [an eye at z = 1,000, which suits 2D] */
  float to_eye[16];
  /* How much of the world one pixel spans: height / pixels, or in perspective 2 * tan(fov / 2) / pixels.
   * What is too thin to draw steadily is widened and dimmed to match. 0 leaves sizes alone. [0] */
  float pixel_size;
  bool perspective;      /* Otherwise it is orthographic. [false] */
  bool sprite_instances; /* Give an ennead_sprite in place of four vertices, where that can be. [false] */
  uint64_t reserved[8];
} ennead_view;

ennead_view ennead_default_view(void);

/* A corner of a sprite, or of a piece of a trail, a ribbon or a link. */
typedef struct ennead_vertex {
  float position[3];
  float uv[2];    /* (0, 0) is the image's top left. */
  float color[4]; /* Added light has an alpha of 0. */
} ennead_vertex;

/* A sprite as one instance. Its corners are center + x * right + y * up, for x and y of -1 and 1. */
typedef struct ennead_sprite {
  float center[3];
  float right[3];
  float up[3];
  float region[4]; /* The u and v of its top left, and those of its bottom right. */
  float color[4];
} ennead_sprite;

/* A corner of a mesh, in the mesh's own space. */
typedef struct ennead_mesh_vertex {
  float position[3];
  float normal[3];
  float uv[2];
  float color[4];
} ennead_mesh_vertex;

/* A mesh particle, or an object. */
typedef struct ennead_mesh_instance {
  float transform[3][4]; /* The first three rows of the matrix from the mesh's space to the world. */
  float color[4];        /* Multiply it by the vertex's. */
  float lit;             /* 1 if your lights should fall on it, and otherwise 0. */
  float pixel_color[4];  /* These two are for an ennead_pixel's shader. */
  uint32_t row;
} ennead_mesh_instance;

/* What an ennead_pixel's shader reads beside the ennead_vertex with the same index. */
typedef struct ennead_pixel_vertex {
  float color[4];
  float uv[2];
  uint32_t row;
} ennead_pixel_vertex;

/* An id never stands for other contents, so upload each image once: as sRGB, with mipmaps. */
typedef struct ennead_image {
  uint64_t id;
  uint32_t width;
  uint32_t height;
  const uint8_t *pixels; /* RGBA, from the top row down, with no padding. */
  uint64_t reserved[4];
} ennead_image;

/* As with an image, upload each id once. */
typedef struct ennead_mesh {
  uint64_t id;
  const ennead_mesh_vertex *vertices;
  size_t vertex_count;
  const uint32_t *indices; /* Triangles, anticlockwise from outside, and then lines for a wireframe. */
  size_t index_count;
  uint64_t reserved[4];
} ennead_mesh;

/* A script's `pixel`, as a shader. Without it, a batch is its plain shapes in the particles' colours. */
typedef struct ennead_pixel {
  uint64_t id;           /* It stands for `wgsl`, so build one pipeline for each. */
  const char *wgsl;      /* A whole module, which begins by describing its bindings and entry points. */
  const uint32_t *words; /* A storage buffer that is new in each frame. */
  size_t word_count;
  uint64_t data_id;      /* It changes only when `data` does. */
  const uint32_t *data;  /* A second storage buffer. */
  size_t data_count;
  uint64_t reserved[4];
} ennead_pixel;

/* Which of the list's arrays a batch's `first` and `count` are a part of. */
typedef int32_t ennead_geometry;
enum {
  ENNEAD_GEOMETRY_TRIANGLES = 0, /* `indices`, which lead to `vertices` */
  ENNEAD_GEOMETRY_SPRITES = 1,   /* `sprites` */
  ENNEAD_GEOMETRY_MESHES = 2,    /* `mesh_instances`, of the batch's `mesh` */
  ENNEAD_GEOMETRY_WIREFRAMES = 3 /* the same, but the mesh's indices are pairs, for lines */
};

/* All of these test depth, with "less", and only the first writes it. */
typedef int32_t ennead_blend;
enum {
  ENNEAD_BLEND_SOLID = 0,    /* None. Discard where alpha is below `cutoff`, and divide the rest by alpha. */
  ENNEAD_BLEND_ALPHA = 1,    /* ONE, ONE_MINUS_SRC_ALPHA. The script's "add" is this with an alpha of 0. */
  ENNEAD_BLEND_MULTIPLY = 2, /* DST_COLOR, ONE_MINUS_SRC_ALPHA. */
  ENNEAD_BLEND_DISTORT = 3   /* Red and green shift the picture, in shares of its height. Or pass over it. */
};

typedef int32_t ennead_filter;
enum { ENNEAD_FILTER_LINEAR = 0, ENNEAD_FILTER_NEAREST = 1 };

typedef int32_t ennead_edge;
enum { ENNEAD_EDGE_CLAMP = 0, ENNEAD_EDGE_REPEAT = 1, ENNEAD_EDGE_MIRROR = 2 };

/* One draw call. */
typedef struct ennead_batch {
  ennead_geometry geometry;
  size_t first;
  size_t count;
  const ennead_mesh *mesh;   /* Null but for meshes and wireframes. */
  size_t mesh_first;         /* The part of the mesh's own indices to draw. */
  size_t mesh_count;
  ennead_blend blend;
  float cutoff;
  const ennead_image *image; /* Never null. */
  ennead_filter filter;      /* As the image grows. */
  ennead_edge edges[2];      /* In u, and in v. */
  const ennead_pixel *pixel; /* Null unless the script has one. */
  uint64_t reserved[4];
} ennead_batch;

/* An array whose count is 0 is null. */
typedef struct ennead_draw_list {
  const ennead_batch *batches;
  size_t batch_count;
  const ennead_vertex *vertices; /* Four for each quad. */
  size_t vertex_count;
  /* Six for each quad. They are always 0, 1, 2, 2, 1, 3, then 4, 5, 6, 6, 5, 7 and so on, so upload them
   * only when there are more than before. */
  const uint32_t *indices;
  size_t index_count;
  const ennead_sprite *sprites;
  size_t sprite_count;
  const ennead_mesh_instance *mesh_instances;
  size_t mesh_instance_count;
  const ennead_pixel_vertex *pixel_vertices; /* As far as the last vertex that has a `pixel`. */
  size_t pixel_vertex_count;
  /* Each image and mesh that has been drawn and that an effect still holds. Free your copies of the rest. */
  const ennead_image *images;
  size_t image_count;
  const ennead_mesh *meshes;
  size_t mesh_count;
  const ennead_pixel *pixels; /* Those of these batches. */
  size_t pixel_count;
  uint64_t reserved[8];
} ennead_draw_list;

/* Gives all the stage's instances as `view` sees them. What the list points to lasts until this is next
 * called on the stage, whatever else is done to it meanwhile. So one thread may draw while another steps. */
ennead_status ennead_draw(ennead_stage stage, const ennead_view *view, ennead_draw_list *list);

#ifdef __cplusplus
}
#endif

#endif
