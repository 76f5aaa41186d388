// realgar, a shader compiler: GLSL and SPIR-V in, AMD GPU machine code out.
//
// - A function that can fail returns a RealgarError, or NULL for success. Its results are NULL
//   after a failure.
// - A setter returns nothing. The first wrong value that a handle is given becomes the error of
//   every later call that uses the handle.
// - Each handle is freed by its own function. What a getter points to lasts as long as its handle.
//   Nothing that is passed in is kept.
// - A getter with an index gives NULL past the end. Strings are UTF-8, and end with a zero.
// - With a NULL handle, a setter or a free does nothing, and a getter gives NULL, 0 or -1.
// - Any threads may share a handle while all of them use it as const.
// - Later versions may add variants to any enum, and fields to the end of any struct that a getter
//   points to. So do not step from one such struct to the next.

#ifndef REALGAR_H
#define REALGAR_H

// Generated from the Rust source by `cargo xtask c-header`.

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// Whose fault an error is.
enum RealgarErrorKind
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
    // There is no error.
    REALGAR_ERROR_KIND_NONE,
    // The input or the options are wrong.
    REALGAR_ERROR_KIND_INVALID,
    // The input may be right, but needs something that realgar or the GPU lacks.
    REALGAR_ERROR_KIND_UNSUPPORTED,
    // A bug in realgar.
    REALGAR_ERROR_KIND_INTERNAL,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum RealgarErrorKind RealgarErrorKind;
#else
typedef uint32_t RealgarErrorKind;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

// What starts a shader's waves.
enum RealgarKind
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
    // A dispatch.
    REALGAR_KIND_COMPUTE,
    // The hardware's vertex stage.
    REALGAR_KIND_LEGACY_VERTEX,
    // The primitive stage (NGG), in its pass-through mode. The code sends `GS_ALLOC_REQ`.
    REALGAR_KIND_PRIMITIVE,
    // Likewise, but the code sends no message.
    REALGAR_KIND_SILENT_PRIMITIVE,
    // The rasteriser.
    REALGAR_KIND_FRAGMENT,
    // A dispatch, which runs a whole ray-tracing pipeline.
    REALGAR_KIND_RAY_LAUNCH,
    // A jump from another shader of a ray-tracing pipeline.
    REALGAR_KIND_RAY_CALLED,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum RealgarKind RealgarKind;
#else
typedef uint32_t RealgarKind;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

// What an argument holds. The hardware writes those that are not user data. A short address is
// the low half of one whose high half is the launch's `address_high`.
enum RealgarContent
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
    // Any value.
    REALGAR_CONTENT_PADDING,
    // The short address of set `index`.
    REALGAR_CONTENT_DESCRIPTOR_SET,
    // The short address of an array, indexed by set, of the sets' short addresses.
    REALGAR_CONTENT_SET_TABLE,
    // The short address of the push constants.
    REALGAR_CONTENT_PUSH_CONSTANTS,
    // The push constants from dword `index` on.
    REALGAR_CONTENT_INLINE_PUSH_CONSTANTS,
    // The workgroups of the dispatch, along X, Y and Z.
    REALGAR_CONTENT_WORKGROUP_COUNT,
    // The address of an HSA kernel's arguments.
    REALGAR_CONTENT_KERNEL_ARGUMENTS,
    // The address of scratch memory, or on gfx8 the start of a descriptor of it.
    REALGAR_CONTENT_SCRATCH_BASE,
    // The descriptor of the attribute ring.
    REALGAR_CONTENT_ATTRIBUTE_RING,
    // Vertex descriptor `index`.
    REALGAR_CONTENT_VERTEX_BUFFER,
    // The short address of all the vertex descriptors.
    REALGAR_CONTENT_VERTEX_BUFFER_TABLE,
    // The draw's first vertex, or what it adds to indices.
    REALGAR_CONTENT_BASE_VERTEX,
    // The draw's first instance.
    REALGAR_CONTENT_BASE_INSTANCE,
    // The draw's number in a multi-draw.
    REALGAR_CONTENT_DRAW_INDEX,
    // The view that is being drawn.
    REALGAR_CONTENT_VIEW_INDEX,
    // The short address of the table that a ray-tracing pipeline is launched with.
    REALGAR_CONTENT_RAY_LAUNCH,
    // The handle that the wave is running. This and the next three pass from one ray-tracing
    // shader to another, and may start with any value.
    REALGAR_CONTENT_TURN,
    // The handle that each lane waits for.
    REALGAR_CONTENT_NEXT_HANDLE,
    // Where each lane's frame is.
    REALGAR_CONTENT_STACK,
    // What a call passes.
    REALGAR_CONTENT_CALL_OPERANDS,
    // Where the wave's scratch memory starts.
    REALGAR_CONTENT_SCRATCH_OFFSET,
    // The workgroup's id along axis `index`.
    REALGAR_CONTENT_WORKGROUP_ID,
    // Its ids along Y and Z, 16 bits each.
    REALGAR_CONTENT_WORKGROUP_IDS_YZ,
    // The wave's number in its workgroup, among other fields.
    REALGAR_CONTENT_WORKGROUP_INFO,
    // The invocation's id along axis `index`.
    REALGAR_CONTENT_LOCAL_ID,
    // Its ids along `index` axes, 10 bits each.
    REALGAR_CONTENT_PACKED_LOCAL_IDS,
    // The vertices and primitives of a primitive shader's group.
    REALGAR_CONTENT_GROUP_INFO,
    // Those of the wave, and its number in the group.
    REALGAR_CONTENT_WAVE_INFO,
    // Where the group's part of the attribute ring is.
    REALGAR_CONTENT_RING_OFFSET,
    // A primitive's vertices.
    REALGAR_CONTENT_PRIMITIVE,
    // The primitive's number in the instance.
    REALGAR_CONTENT_PRIMITIVE_ID,
    // Without the draw's base.
    REALGAR_CONTENT_VERTEX_ID,
    // Without the draw's base.
    REALGAR_CONTENT_INSTANCE_ID,
    // Which quads start a primitive, and where their parameters are.
    REALGAR_CONTENT_PRIMITIVE_MASK,
    // What bit `index` of `SPI_PS_INPUT_ENA` asks for.
    REALGAR_CONTENT_PIXEL_INPUT,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum RealgarContent RealgarContent;
#else
typedef uint32_t RealgarContent;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

// A kind of register.
enum RealgarRegisterFile
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
    // One value for the wave.
    REALGAR_REGISTER_FILE_SGPR,
    // One for each lane.
    REALGAR_REGISTER_FILE_VGPR,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum RealgarRegisterFile RealgarRegisterFile;
#else
typedef uint32_t RealgarRegisterFile;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

// As `VkDescriptorType`, and with its values.
enum RealgarDescriptorKind
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
    REALGAR_DESCRIPTOR_KIND_SAMPLER,
    REALGAR_DESCRIPTOR_KIND_COMBINED_IMAGE_SAMPLER,
    REALGAR_DESCRIPTOR_KIND_SAMPLED_IMAGE,
    REALGAR_DESCRIPTOR_KIND_STORAGE_IMAGE,
    REALGAR_DESCRIPTOR_KIND_UNIFORM_TEXEL_BUFFER,
    REALGAR_DESCRIPTOR_KIND_STORAGE_TEXEL_BUFFER,
    REALGAR_DESCRIPTOR_KIND_UNIFORM_BUFFER,
    REALGAR_DESCRIPTOR_KIND_STORAGE_BUFFER,
    REALGAR_DESCRIPTOR_KIND_INPUT_ATTACHMENT = 10,
    REALGAR_DESCRIPTOR_KIND_ACCELERATION_STRUCTURE = 1000150000,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum RealgarDescriptorKind RealgarDescriptorKind;
#else
typedef uint32_t RealgarDescriptorKind;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

// An input or an output: one that the shader numbers, or a built-in one.
enum RealgarLocation
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
    REALGAR_LOCATION_NUMBERED,
    // The second source of dual-source blending.
    REALGAR_LOCATION_SECOND_COLOR,
    REALGAR_LOCATION_POSITION,
    REALGAR_LOCATION_POINT_SIZE,
    REALGAR_LOCATION_CLIP_DISTANCE,
    REALGAR_LOCATION_CULL_DISTANCE,
    REALGAR_LOCATION_LAYER,
    REALGAR_LOCATION_VIEWPORT,
    REALGAR_LOCATION_PRIMITIVE_ID,
    REALGAR_LOCATION_POINT_COORD,
    REALGAR_LOCATION_DEPTH,
    REALGAR_LOCATION_STENCIL,
    REALGAR_LOCATION_SAMPLE_MASK,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum RealgarLocation RealgarLocation;
#else
typedef uint32_t RealgarLocation;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

// How an export is packed, by its `SPI_SHADER_COL_FORMAT`; or, from 16, how a parameter is
// prepared.
enum RealgarPacking
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
    REALGAR_PACKING_R32 = 1,
    REALGAR_PACKING_GR32 = 2,
    REALGAR_PACKING_AR32 = 3,
    REALGAR_PACKING_FLOAT16 = 4,
    REALGAR_PACKING_UNORM16 = 5,
    REALGAR_PACKING_SNORM16 = 6,
    REALGAR_PACKING_UINT16 = 7,
    REALGAR_PACKING_SINT16 = 8,
    REALGAR_PACKING_ABGR32 = 9,
    REALGAR_PACKING_FLAT = 16,
    REALGAR_PACKING_PER_VERTEX = 17,
    REALGAR_PACKING_BLENDED = 18,
    REALGAR_PACKING_BLENDED16 = 19,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum RealgarPacking RealgarPacking;
#else
typedef uint32_t RealgarPacking;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

// How the code is launched and reaches its resources.
enum RealgarAbi
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
    // HSA for an OpenCL kernel, and otherwise Vulkan.
    REALGAR_ABI_AUTOMATIC,
    // Descriptor sets and push constants, for a driver.
    REALGAR_ABI_VULKAN,
    // An AMDHSA kernel, for HIP or ROCr.
    REALGAR_ABI_HSA,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum RealgarAbi RealgarAbi;
#else
typedef uint32_t RealgarAbi;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

// How a colour target is blended.
enum RealgarBlend
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
    REALGAR_BLEND_OFF,
    // With one source. The code also serves with blending off.
    REALGAR_BLEND_ON,
    // With two. Only for the target at location 0, which is then the only one.
    REALGAR_BLEND_DUAL_SOURCE,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum RealgarBlend RealgarBlend;
#else
typedef uint32_t RealgarBlend;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

// A bit that changes how GLSL is read.
enum RealgarGlslFlag
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
    // Vulkan's GLSL may have uniforms outside blocks, and atomic counters.
    REALGAR_GLSL_FLAG_RELAXED = 1,
    // Resources with no `binding` get one.
    REALGAR_GLSL_FLAG_AUTO_BINDINGS = 2,
    // Inputs and outputs with no `location` get one.
    REALGAR_GLSL_FLAG_AUTO_LOCATIONS = 4,
    // The SPIR-V says which line each statement came from.
    REALGAR_GLSL_FLAG_LINES = 8,
    // Warnings are errors.
    REALGAR_GLSL_FLAG_DENY_WARNINGS = 16,
    // The SPIR-V is for any driver, rather than for realgar.
    REALGAR_GLSL_FLAG_PORTABLE = 32,
    // `#include` may read no file: for text that is not trusted.
    REALGAR_GLSL_FLAG_NO_FILES = 64,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum RealgarGlslFlag RealgarGlslFlag;
#else
typedef uint32_t RealgarGlslFlag;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

// A part of the state that is worked out from the shaders, until it is cleared or added to.
enum RealgarList
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
    REALGAR_LIST_DESCRIPTORS,
    REALGAR_LIST_VERTEX_BUFFERS,
    REALGAR_LIST_COLOR_TARGETS,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum RealgarList RealgarList;
#else
typedef uint32_t RealgarList;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

// What a fragment shader declares or does, which bears on how the driver sets up its tests.
enum RealgarMode
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
    REALGAR_MODE_EARLY_TESTS,
    REALGAR_MODE_EARLY_AND_LATE_TESTS,
    REALGAR_MODE_POST_DEPTH_COVERAGE,
    REALGAR_MODE_PER_SAMPLE,
    REALGAR_MODE_ORIGIN_LOWER_LEFT,
    REALGAR_MODE_INTEGER_CENTER,
    REALGAR_MODE_DEPTH_GREATER,
    REALGAR_MODE_DEPTH_LESS,
    REALGAR_MODE_DEPTH_UNCHANGED,
    REALGAR_MODE_DISCARDS,
    REALGAR_MODE_WRITES_MEMORY,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum RealgarMode RealgarMode;
#else
typedef uint32_t RealgarMode;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

// Compiles shaders. It keeps its buffers from one to the next, so use one for each thread.
typedef struct RealgarCompiler RealgarCompiler;

// Why a call failed.
typedef struct RealgarError RealgarError;

// How to read a GLSL file.
typedef struct RealgarGlsl RealgarGlsl;

// What to compile for, and how.
typedef struct RealgarOptions RealgarOptions;

// One shader's machine code, and all that is known of it.
typedef struct RealgarShader RealgarShader;

// The state of a pipeline that code depends on.
typedef struct RealgarState RealgarState;

// What has been made of a GLSL file.
typedef struct RealgarTranslation RealgarTranslation;

// One shader of a pipeline. This struct will never grow.
typedef struct {
    // SPIR-V, at any alignment; or the text of realgar's IR.
    const void *data;
    // In bytes.
    size_t size;
    // NULL for the defaults.
    const RealgarOptions *options;
} RealgarInput;

// The settings that a shader's code expects. What does not apply to its kind is zero.
typedef struct {
    // What starts its waves.
    RealgarKind kind;
    // The lanes of a wave.
    uint32_t wave_size;
    // Invocations along X, Y and Z. Zeros for an OpenCL kernel whose launch chooses them.
    uint32_t workgroup_size[3];
    // `COMPUTE_PGM_RSRC1` to `3`; or `SPI_SHADER_PGM_RSRC1` and `2`, and a zero.
    uint32_t registers[3];
    // Bytes of shared memory for each workgroup.
    uint32_t lds_size;
    // Bytes of scratch memory for each lane.
    uint32_t scratch_size;
    // The high half of every address of which the shader gets only the low half.
    uint32_t address_high;
    // In bytes.
    uint32_t push_constant_size;
    // A fragment shader's `SPI_PS_INPUT_ENA` and `SPI_PS_INPUT_ADDR`.
    uint32_t input_enable;
    // `1 << mode` for each RealgarMode of a fragment shader.
    uint32_t modes;
    // The top bits of a ray-tracing shader's handle.
    uint32_t priority;
    // Bytes of a ray-tracing shader's frame, for each lane.
    uint32_t stack_size;
} RealgarLaunch;

// What some registers hold when a wave starts.
typedef struct {
    // What they hold.
    RealgarContent content;
    // Which one of those, where the content says so; otherwise zero.
    uint32_t index;
    // Which registers they are among.
    RealgarRegisterFile file;
    // The number of the first. From 108 on, an SGPR is a trap register.
    uint32_t first_register;
    // How many.
    uint32_t dwords;
    // Whether the driver writes them, as user data.
    bool is_user_data;
} RealgarArgument;

// Where the descriptors of one binding lie.
typedef struct {
    // Below 32.
    uint32_t set;
    // Its number in the set.
    uint32_t binding;
    // What it holds.
    RealgarDescriptorKind kind;
    // How many descriptors.
    uint32_t count;
    // Bytes from the start of the set, or of an HSA kernel's arguments.
    uint32_t offset;
    // Bytes from one descriptor to the next.
    uint32_t stride;
} RealgarBinding;

// A descriptor of a vertex buffer. It has the binding's stride, and is checked by index.
typedef struct {
    // The binding of vertex input.
    uint32_t binding;
    // It counts the elements that have this many bytes in the buffer.
    uint32_t extent;
} RealgarVertexDescriptor;

// Components of one location that pass together between a shader and the fixed functions.
typedef struct {
    // Whose components they are.
    RealgarLocation location;
    // Of a numbered location; otherwise zero.
    uint8_t number;
    // Where in the location they start.
    uint8_t first_component;
    // Which of those from the first on are written, or read.
    uint8_t mask;
    // The form that they pass in.
    RealgarPacking packing;
} RealgarTransfer;

#ifdef __cplusplus
extern "C" {
#endif // __cplusplus

// The library's version, such as "0.1.0".
const char *realgar_version(void);

// A compiler with no buffers yet.
RealgarCompiler *realgar_compiler_new(void);

// Compiles `size` bytes of SPIR-V, or of the text of realgar's IR, for the default state.
// `options` may be NULL, for the defaults.
RealgarError *realgar_compile(RealgarCompiler *compiler,
                              const void *data,
                              size_t size,
                              const RealgarOptions *options,
                              RealgarShader **shader);

// Compiles one shader; a vertex shader and then its fragment shader, which serve only together;
// or any number of ray-tracing shaders. `shaders` has room for `count`, and gets them in the
// order of `inputs`. `state` may be NULL, for the defaults.
RealgarError *realgar_compile_pipeline(RealgarCompiler *compiler,
                                       const RealgarInput *inputs,
                                       size_t count,
                                       const RealgarState *state,
                                       RealgarShader **shaders);

// Compiles the two shaders that every ray-tracing pipeline needs beside its own. They depend only
// on the GPU and the wave size.
RealgarError *realgar_compile_ray_runtime(RealgarCompiler *compiler,
                                          const RealgarOptions *options,
                                          RealgarShader **launch,
                                          RealgarShader **traversal);

void realgar_compiler_free(RealgarCompiler *compiler);

// Whose fault it is.
RealgarErrorKind realgar_error_kind(const RealgarError *error);

// For people to read.
const char *realgar_error_message(const RealgarError *error);

// The line, from 1, of input that is text; otherwise 0.
size_t realgar_error_line(const RealgarError *error);

// Which of a pipeline's inputs is at fault, or -1 if it is no one of them.
ptrdiff_t realgar_error_input(const RealgarError *error);

// For GLSL, every error and then every warning. Each starts `FILE:LINE:COLUMN:`.
const char *realgar_error_diagnostic(const RealgarError *error, size_t index);

void realgar_error_free(RealgarError *error);

// The defaults, for a file with this path. The path is for messages, for the stage, and to find
// what the file includes. The file itself is not read.
RealgarGlsl *realgar_glsl_new(const char *path);

// Such as "frag". By default that of a path like `x.frag`, or of `#pragma shader_stage`.
void realgar_glsl_set_stage(RealgarGlsl *glsl, const char *name);

// "vulkan1.0" to "vulkan1.4", or "opengl". By default "vulkan1.3".
void realgar_glsl_set_environment(RealgarGlsl *glsl, const char *name);

// Defines a macro. Its name may have parameters.
void realgar_glsl_define(RealgarGlsl *glsl, const char *name, const char *body);

// Adds a place where `#include` looks, after the including file's own folder.
void realgar_glsl_add_include_folder(RealgarGlsl *glsl, const char *path);

// Any RealgarGlslFlag bits. By default none.
void realgar_glsl_set_flags(RealgarGlsl *glsl, uint32_t flags);

// Translates `size` bytes that are UTF-8, or UTF-16 with a byte-order mark. In a library that was
// built without GLSL, this fails as unsupported.
RealgarError *realgar_glsl_to_spirv(const RealgarGlsl *glsl,
                                    const char *source,
                                    size_t size,
                                    RealgarTranslation **translation);

void realgar_glsl_free(RealgarGlsl *glsl);

// The module's words. `size` gets the number of bytes.
const uint32_t *realgar_translation_spirv(const RealgarTranslation *translation, size_t *size);

// Each starts `FILE:LINE:COLUMN: warning:`, and shows the line.
const char *realgar_translation_warning(const RealgarTranslation *translation, size_t index);

// The path of each file that was included.
const char *realgar_translation_include(const RealgarTranslation *translation, size_t index);

void realgar_translation_free(RealgarTranslation *translation);

// The defaults.
RealgarOptions *realgar_options_new(void);

// By its LLVM name or its chip's name, in any case. By default "gfx1100".
void realgar_options_set_gpu(RealgarOptions *options, const char *name);

// 32 or 64. With 0, the default, the compiler chooses.
void realgar_options_set_wave_size(RealgarOptions *options, uint32_t lanes);

// A RealgarAbi. By default automatic.
void realgar_options_set_abi(RealgarOptions *options, uint32_t abi);

// The entry point's name. With NULL, the default, the module must have only one.
void realgar_options_set_entry(RealgarOptions *options, const char *name);

// Gives a specialisation constant its bits.
void realgar_options_specialize(RealgarOptions *options, uint32_t id, uint64_t bits);

// Whether a load outside a buffer gives zero, and a store there does nothing. By default false.
void realgar_options_set_robust(RealgarOptions *options, bool robust);

// Whether to run the passes that only make the code better. By default true.
void realgar_options_set_optimize(RealgarOptions *options, bool optimize);

// Whether realgar checks its own work after every pass. By default only its debug builds do.
void realgar_options_set_self_check(RealgarOptions *options, bool check);

void realgar_options_free(RealgarOptions *options);

// The name of the entry point.
const char *realgar_shader_entry(const RealgarShader *shader);

// Instructions, padding and constant data, with no relocations. Load them together, at a multiple
// of 256 bytes (4,096 for ray tracing), and start at the first. `size` gets the number of bytes.
const uint8_t *realgar_shader_code(const RealgarShader *shader, size_t *size);

// An ELF code object, in the ABI that was asked for. `size` gets the number of bytes.
const uint8_t *realgar_shader_object(const RealgarShader *shader, size_t *size);

// Text that `llvm-mc` assembles to the same code. It is made when it is first asked for, and is
// NULL if a bug in realgar prevents that.
const char *realgar_shader_assembly(const RealgarShader *shader);

// How to start the code.
const RealgarLaunch *realgar_shader_launch(const RealgarShader *shader);

// What registers hold when a wave starts.
const RealgarArgument *realgar_shader_argument(const RealgarShader *shader, size_t index);

// Where descriptors lie, in order of set and then binding.
const RealgarBinding *realgar_shader_binding(const RealgarShader *shader, size_t index);

// The descriptors through which a vertex shader fetches.
const RealgarVertexDescriptor *realgar_shader_vertex_descriptor(const RealgarShader *shader,
                                                                size_t index);

// What a vertex shader passes on, or a fragment shader loads.
const RealgarTransfer *realgar_shader_parameter(const RealgarShader *shader, size_t index);

// What the position exports hold; or the depth export, and then each colour export.
const RealgarTransfer *realgar_shader_export(const RealgarShader *shader, size_t index);

void realgar_shader_free(RealgarShader *shader);

// What a lone shader gets.
RealgarState *realgar_state_new(void);

// Makes a RealgarList empty, as the colour targets are of a pipeline that draws only depth.
void realgar_state_clear(RealgarState *state, uint32_t list);

// Adds a binding of `count` descriptors. `kind` is a RealgarDescriptorKind.
void realgar_state_add_descriptors(RealgarState *state,
                                   uint32_t set,
                                   uint32_t binding,
                                   uint32_t kind,
                                   uint32_t count);

// Describes a binding of vertex input, below 32; by default its stride is 0. `alignment` is a
// power of two that divides the buffer's address. 1 will do, but more can save loads.
void realgar_state_set_vertex_buffer(RealgarState *state,
                                     uint32_t binding,
                                     uint32_t stride,
                                     uint32_t alignment);

// Gives a binding one element for every `divisor` instances, or with 0 for all of them. By
// default it has one for each vertex.
void realgar_state_set_vertex_divisor(RealgarState *state, uint32_t binding, uint32_t divisor);

// `format` is a Vulkan name, such as "R8G8B8A8_UNORM", with or without "VK_FORMAT_".
void realgar_state_add_vertex_attribute(RealgarState *state,
                                        uint32_t binding,
                                        uint32_t location,
                                        uint32_t offset,
                                        const char *format);

// `format` is a Vulkan name, and `blend` a RealgarBlend.
void realgar_state_set_color_target(RealgarState *state,
                                    uint32_t location,
                                    const char *format,
                                    uint32_t blend);

// 1, 2, 4 or 8, at the standard positions. By default 1.
void realgar_state_set_samples(RealgarState *state, uint32_t samples);

// A bit for each clip plane that is enabled. By default all are.
void realgar_state_set_clip_mask(RealgarState *state, uint8_t mask);

// Whether each view is drawn into its own layer. By default the view is always 0.
void realgar_state_set_multiview(RealgarState *state, bool multiview);

void realgar_state_free(RealgarState *state);

// The name of each statistic, as `realgar stats` has it.
const char *realgar_statistic_name(size_t index);

// A statistic, such as "vgprs"; or -1 if there is none of that name. These are counts and a
// model, not measurements on a GPU.
int64_t realgar_shader_statistic(const RealgarShader *shader, const char *name);

#ifdef __cplusplus
}  // extern "C"
#endif  // __cplusplus

#endif  /* REALGAR_H */
