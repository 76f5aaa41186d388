// Calls every function of the header, rightly and wrongly. `cargo xtask c-library` runs it, in a
// folder that has `headers/seven.h`, which defines SEVEN.

#undef NDEBUG
#include <assert.h>
#include <pthread.h>
#include <string.h>

#include <realgar.h>

#define V450 "#version 450\n"

static const char COMPUTE[] = V450
    "layout(local_size_x = 8, local_size_y = 2, local_size_z_id = 3) in;"
    "layout(set = 2, binding = 1) buffer D { uint d[]; };"
    "layout(push_constant) uniform P { uint p; };"
    "shared uint s[5];"
    "void main() {"
    "    s[p] = d[gl_LocalInvocationIndex]; barrier();"
    "    for (int at = 0; at < 2; at++) d[at] = s[d[9]];"
    "}";
static const char VERTEX[] = "#version 450\n#extension GL_EXT_multiview : require\n"
    "layout(location = 1) in vec2 corner; layout(location = 0) out vec2 place;"
    "void main() {"
    "    place = corner; gl_Position = vec4(corner, gl_ViewIndex, 1);"
    "    gl_ClipDistance[0] = corner.x;"
    "}";
static const char FRAGMENT[] = V450
    "layout(binding = 5) uniform sampler2D picture;"
    "layout(location = 0) in vec2 place; layout(location = 0) out vec4 color;"
    "void main() { color = texture(picture, place); if (color.a == 0) discard; }";

static RealgarCompiler *compiler;

static void fails(RealgarError *error, RealgarErrorKind kind, const char *words) {
    assert(realgar_error_kind(error) == kind && strstr(realgar_error_message(error), words));
    realgar_error_free(error);
}

static void refused(RealgarError *error, const char *words) {
    fails(error, REALGAR_ERROR_KIND_INVALID, words);
}

static RealgarError *translate(const RealgarGlsl *glsl, const char *text, RealgarTranslation **to) {
    return realgar_glsl_to_spirv(glsl, text, strlen(text), to);
}

static RealgarTranslation *module(const char *path, const char *text, RealgarInput *input) {
    RealgarGlsl *glsl = realgar_glsl_new(path);
    RealgarTranslation *translation;
    assert(!translate(glsl, text, &translation));
    realgar_glsl_free(glsl);
    input->data = realgar_translation_spirv(translation, &input->size);
    input->options = NULL;
    return translation;
}

static RealgarShader *compile(RealgarInput input, const RealgarOptions *options) {
    RealgarShader *shader;
    assert(!realgar_compile(compiler, input.data, input.size, options, &shader));
    return shader;
}

static bool has_argument(const RealgarShader *shader, RealgarContent content) {
    const RealgarArgument *row;
    for (size_t at = 0; (row = realgar_shader_argument(shader, at)); at++) {
        if (row->content == content) return true;
    }
    return false;
}

static bool has_export(const RealgarShader *shader, RealgarLocation location) {
    const RealgarTransfer *row;
    for (size_t at = 0; (row = realgar_shader_export(shader, at)); at++) {
        if (row->location == location) return true;
    }
    return false;
}

static void a_lone_shader_is_described(RealgarInput input) {
    RealgarShader *shader = compile(input, NULL);
    const RealgarLaunch *launch = realgar_shader_launch(shader);
    assert(launch->kind == REALGAR_KIND_COMPUTE && launch->address_high == 0xffff8000);
    assert(launch->workgroup_size[0] == 8 && launch->workgroup_size[1] == 2);
    assert(launch->lds_size == 20 && launch->push_constant_size == 4);

    const RealgarArgument *set = realgar_shader_argument(shader, 0);
    assert(set->content == REALGAR_CONTENT_DESCRIPTOR_SET && set->index == 2 && set->dwords == 1);
    assert(set->file == REALGAR_REGISTER_FILE_SGPR && set->is_user_data);
    const RealgarBinding *buffer = realgar_shader_binding(shader, 0);
    assert(buffer->set == 2 && buffer->binding == 1 && buffer->stride == 16);
    assert(buffer->kind == REALGAR_DESCRIPTOR_KIND_STORAGE_BUFFER);
    assert(!realgar_shader_binding(shader, 1));

    size_t size;
    assert(realgar_shader_code(shader, &size));
    assert((int64_t)size >= realgar_shader_statistic(shader, "code_size"));
    assert(memcmp(realgar_shader_object(shader, NULL), "\177ELF", 4) == 0);
    assert(strstr(realgar_shader_assembly(shader), "s_endpgm"));
    assert(strcmp(realgar_shader_entry(shader), "main") == 0);

    const char *name;
    for (size_t at = 0; (name = realgar_statistic_name(at)); at++) {
        assert(realgar_shader_statistic(shader, name) >= 0);
    }
    assert(realgar_shader_statistic(shader, "lds") == 20);
    assert(realgar_shader_statistic(shader, "ld") == -1);
    assert(realgar_shader_statistic(shader, NULL) == -1);
    realgar_shader_free(shader);
}

static void options_take_effect(RealgarInput input) {
    RealgarOptions *options = realgar_options_new();
    realgar_options_set_gpu(options, "NAVI21");
    realgar_options_set_wave_size(options, 64);
    realgar_options_set_abi(options, REALGAR_ABI_HSA);
    realgar_options_set_entry(options, "main");
    realgar_options_specialize(options, 3, 4);
    realgar_options_set_self_check(options, true);
    RealgarShader *shader = compile(input, options);
    const RealgarLaunch *launch = realgar_shader_launch(shader);
    assert(launch->wave_size == 64 && launch->workgroup_size[2] == 4);
    assert(has_argument(shader, REALGAR_CONTENT_KERNEL_ARGUMENTS));
    assert(strstr(realgar_shader_assembly(shader), "gfx1030"));

    realgar_options_set_robust(options, true);
    RealgarShader *robust = compile(input, options);
    assert(strcmp(realgar_shader_assembly(robust), realgar_shader_assembly(shader)) != 0);
    realgar_options_set_optimize(options, false);
    RealgarShader *plain = compile(input, options);
    assert(strcmp(realgar_shader_assembly(plain), realgar_shader_assembly(robust)) != 0);
    realgar_shader_free(plain);
    realgar_shader_free(robust);
    realgar_shader_free(shader);

    realgar_options_set_entry(options, "other");
    refused(realgar_compile(compiler, input.data, input.size, options, &shader), "other");
    assert(!shader);
    realgar_options_set_abi(options, 9);
    realgar_options_set_gpu(options, "gfx1");
    refused(realgar_compile(compiler, input.data, input.size, options, &shader), "9 is not an ABI");
    realgar_options_free(options);
}

static void a_pipeline_follows_its_state(void) {
    RealgarInput inputs[2];
    RealgarTranslation *vertex = module("a.vert", VERTEX, &inputs[0]);
    RealgarTranslation *fragment = module("a.frag", FRAGMENT, &inputs[1]);
    RealgarState *state = realgar_state_new();
    realgar_state_add_descriptors(state, 0, 0, REALGAR_DESCRIPTOR_KIND_INPUT_ATTACHMENT, 3);
    realgar_state_add_descriptors(state, 0, 5, REALGAR_DESCRIPTOR_KIND_COMBINED_IMAGE_SAMPLER, 1);
    realgar_state_set_vertex_buffer(state, 2, 16, 4);
    realgar_state_add_vertex_attribute(state, 2, 1, 8, "R16G16_UNORM");
    realgar_state_set_color_target(state, 0, "VK_FORMAT_B8G8R8A8_SRGB", REALGAR_BLEND_ON);

    RealgarShader *both[2];
    assert(!realgar_compile_pipeline(compiler, inputs, 2, state, both));
    const RealgarVertexDescriptor *fetched = realgar_shader_vertex_descriptor(both[0], 0);
    assert(fetched->binding == 2 && fetched->extent == 12);
    assert(has_export(both[0], REALGAR_LOCATION_CLIP_DISTANCE));
    assert(!has_argument(both[0], REALGAR_CONTENT_VIEW_INDEX));
    assert(!has_argument(both[0], REALGAR_CONTENT_BASE_INSTANCE));
    assert(realgar_shader_binding(both[1], 1)->offset == 3 * 32);
    assert(realgar_shader_parameter(both[1], 0)->mask == 3);
    assert(realgar_shader_export(both[1], 0)->packing == REALGAR_PACKING_FLOAT16);
    const RealgarLaunch *launch = realgar_shader_launch(both[1]);
    assert(launch->modes == 1u << REALGAR_MODE_DISCARDS && launch->input_enable == 2);
    realgar_shader_free(both[0]);
    realgar_shader_free(both[1]);

    realgar_state_set_vertex_divisor(state, 2, 1);
    realgar_state_set_clip_mask(state, 0);
    realgar_state_set_multiview(state, true);
    realgar_state_clear(state, REALGAR_LIST_COLOR_TARGETS);
    assert(!realgar_compile_pipeline(compiler, inputs, 2, state, both));
    assert(has_argument(both[0], REALGAR_CONTENT_BASE_INSTANCE));
    assert(has_argument(both[0], REALGAR_CONTENT_VIEW_INDEX));
    assert(!has_export(both[1], REALGAR_LOCATION_NUMBERED));
    realgar_shader_free(both[0]);
    realgar_shader_free(both[1]);

    realgar_state_clear(state, REALGAR_LIST_DESCRIPTORS);
    RealgarError *error = realgar_compile_pipeline(compiler, inputs, 2, state, both);
    assert(realgar_error_input(error) == 1 && !both[0] && !both[1]);
    refused(error, "not in the layout");
    realgar_state_set_samples(state, 3);
    error = realgar_compile_pipeline(compiler, inputs, 2, state, both);
    assert(realgar_error_input(error) == -1);
    refused(error, "3 samples");
    realgar_state_set_vertex_buffer(state, UINT32_MAX, 4, 4);
    refused(realgar_compile_pipeline(compiler, inputs, 2, state, both), "no vertex binding");
    realgar_state_free(state);
    realgar_translation_free(vertex);
    realgar_translation_free(fragment);
}

static void the_ray_runtime_is_two_shaders(void) {
    RealgarShader *launch, *traversal;
    assert(!realgar_compile_ray_runtime(compiler, NULL, &launch, &traversal));
    assert(realgar_shader_launch(launch)->kind == REALGAR_KIND_RAY_LAUNCH);
    const RealgarLaunch *called = realgar_shader_launch(traversal);
    assert(called->kind == REALGAR_KIND_RAY_CALLED && called->priority == 2);
    realgar_shader_free(launch);
    realgar_shader_free(traversal);
}

static void glsl_follows_its_settings(void) {
    const char *text = V450 "#extension GL_GOOGLE_include_directive : require\n"
                            "#extension GL_NONE_such : warn\n#include <seven.h>\n"
                            "uniform int loose; void main() { TWICE(SEVEN + loose); }";
    RealgarGlsl *glsl = realgar_glsl_new("shader");
    realgar_glsl_set_stage(glsl, "comp");
    realgar_glsl_set_environment(glsl, "vulkan1.1");
    realgar_glsl_define(glsl, "TWICE(x)", "(2 * (x))");
    realgar_glsl_add_include_folder(glsl, "headers");

    RealgarTranslation *made;
    RealgarError *error = translate(glsl, text, &made);
    assert(!made && realgar_error_line(error) == 5);
    assert(strstr(realgar_error_diagnostic(error, 0), "shader:5:"));
    assert(!realgar_error_diagnostic(error, 9));
    refused(error, "shader:5:");

    realgar_glsl_set_flags(glsl, REALGAR_GLSL_FLAG_RELAXED | REALGAR_GLSL_FLAG_LINES);
    assert(!translate(glsl, text, &made));
    assert(realgar_translation_spirv(made, NULL)[1] == 0x10300);
    assert(strstr(realgar_translation_warning(made, 0), "GL_NONE_such"));
    assert(strstr(realgar_translation_include(made, 0), "seven.h"));
    assert(!realgar_translation_include(made, 1));
    realgar_translation_free(made);

    realgar_glsl_set_flags(glsl, 0x101);
    refused(translate(glsl, text, &made), "0x100");
    realgar_glsl_free(glsl);
}

static void wrong_calls_get_errors(RealgarInput input) {
    RealgarShader *shader;
    RealgarTranslation *made;
    refused(realgar_compile(NULL, input.data, input.size, NULL, &shader), "`compiler` is null");
    refused(realgar_compile(compiler, NULL, 4, NULL, &shader), "`data` is null");
    refused(realgar_compile(compiler, input.data, input.size, NULL, NULL), "is null");
    refused(realgar_compile(compiler, NULL, 0, NULL, &shader), "");
    refused(realgar_compile(compiler, input.data, input.size / 8 * 4, NULL, &shader), "");
    refused(realgar_compile_pipeline(compiler, NULL, 0, NULL, &shader), "a pipeline is");
    refused(realgar_compile_ray_runtime(compiler, NULL, NULL, &shader), "`launch` is null");
    refused(translate(NULL, "", &made), "`glsl` is null");
    RealgarGlsl *glsl = realgar_glsl_new("\xff.comp");
    refused(translate(glsl, "", &made), "not UTF-8");
    realgar_glsl_free(glsl);

    RealgarTranslation *patch = module("a.tese", V450 "layout(quads) in; void main() {}", &input);
    RealgarError *error = realgar_compile(compiler, input.data, input.size, NULL, &shader);
    fails(error, REALGAR_ERROR_KIND_UNSUPPORTED, "");
    realgar_translation_free(patch);

    size_t size = 1;
    assert(!realgar_shader_code(NULL, &size) && size == 0 && !realgar_shader_launch(NULL));
    assert(realgar_error_kind(NULL) == REALGAR_ERROR_KIND_NONE);
    realgar_options_set_gpu(NULL, "gfx900");
    realgar_shader_free(NULL);
}

static void *compile_alone(void *given) {
    const RealgarInput *input = given;
    RealgarCompiler *own = realgar_compiler_new();
    RealgarShader *shader;
    assert(!realgar_compile_pipeline(own, input, 1, NULL, &shader));
    realgar_compiler_free(own);
    return shader;
}

static void threads_agree(RealgarInput input) {
    RealgarShader *expected = compile(input, NULL);
    pthread_t threads[3];
    for (int at = 0; at < 3; at++) assert(!pthread_create(&threads[at], 0, compile_alone, &input));
    for (int at = 0; at < 3; at++) {
        void *shader;
        assert(!pthread_join(threads[at], &shader));
        assert(strcmp(realgar_shader_assembly(shader), realgar_shader_assembly(expected)) == 0);
        realgar_shader_free(shader);
    }
    realgar_shader_free(expected);
}

int main(int argc, char **argv) {
    assert(argc == 2 && strcmp(realgar_version(), argv[1]) == 0);
    compiler = realgar_compiler_new();
    RealgarInput input;
    RealgarTranslation *compute = module("a.comp", COMPUTE, &input);
    wrong_calls_get_errors(input);
    a_lone_shader_is_described(input);
    options_take_effect(input);
    a_pipeline_follows_its_state();
    the_ray_runtime_is_two_shaders();
    glsl_follows_its_settings();
    threads_agree(input);
    realgar_translation_free(compute);
    realgar_compiler_free(compiler);
    return 0;
}
