// Compiles a shader, prints what a driver needs to start it, and saves the code object.
//
//     cc embed.c $(pkg-config --cflags --libs realgar) -o embed
//     ./embed blur.comp gfx1100 blur.o
//
// A file whose name ends in .spv is SPIR-V, and any other is GLSL.

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <realgar.h>

static char *read_file(const char *path, size_t *size) {
    FILE *file = fopen(path, "rb");
    if (!file) return NULL;
    char *bytes = NULL;
    long end = fseek(file, 0, SEEK_END) == 0 ? ftell(file) : -1;
    if (end >= 0 && (bytes = malloc((size_t)end + 1))) {
        rewind(file);
        *size = fread(bytes, 1, (size_t)end, file);
    }
    fclose(file);
    return bytes;
}

static bool write_file(const char *path, const void *bytes, size_t size) {
    FILE *file = fopen(path, "wb");
    if (!file) return false;
    bool is_written = fwrite(bytes, 1, size, file) == size;
    return fclose(file) == 0 && is_written;
}

static RealgarError *compile_spirv(const void *spirv, size_t size, const char *gpu,
                                   RealgarShader **shader) {
    RealgarOptions *options = realgar_options_new();
    realgar_options_set_gpu(options, gpu);
    RealgarCompiler *compiler = realgar_compiler_new();
    RealgarError *error = realgar_compile(compiler, spirv, size, options, shader);
    realgar_compiler_free(compiler);
    realgar_options_free(options);
    return error;
}

static RealgarError *compile_glsl(const char *path, const char *text, size_t size, const char *gpu,
                                  RealgarShader **shader) {
    RealgarGlsl *glsl = realgar_glsl_new(path);
    RealgarTranslation *translation;
    RealgarError *error = realgar_glsl_to_spirv(glsl, text, size, &translation);
    if (!error) {
        const uint32_t *spirv = realgar_translation_spirv(translation, &size);
        error = compile_spirv(spirv, size, gpu, shader);
    }
    realgar_translation_free(translation);
    realgar_glsl_free(glsl);
    return error;
}

static void describe(const RealgarShader *shader) {
    const RealgarLaunch *launch = realgar_shader_launch(shader);
    size_t size;
    realgar_shader_code(shader, &size);
    printf("%zu bytes, %" PRId64 " VGPRs\n", size, realgar_shader_statistic(shader, "vgprs"));
    for (int at = 0; at < 3; at++) printf("RSRC%d: %08" PRIx32 "\n", at + 1, launch->registers[at]);

    const RealgarArgument *argument;
    for (size_t at = 0; (argument = realgar_shader_argument(shader, at)); at++) {
        if (argument->content == REALGAR_CONTENT_DESCRIPTOR_SET) {
            printf("s%" PRIu32 ": set %" PRIu32 "\n", argument->first_register, argument->index);
        }
    }
    const RealgarBinding *row;
    for (size_t at = 0; (row = realgar_shader_binding(shader, at)); at++) {
        printf("binding %" PRIu32 ":%" PRIu32 ": byte %" PRIu32 "\n", row->set, row->binding,
               row->offset);
    }
}

int main(int argc, char **argv) {
    if (argc != 4) {
        fprintf(stderr, "usage: embed INPUT GPU OUTPUT (realgar %s)\n", realgar_version());
        return 2;
    }
    const char *path = argv[1], *gpu = argv[2], *output = argv[3], *suffix = strrchr(path, '.');
    size_t size = 0;
    char *input = read_file(path, &size);
    if (!input) {
        perror(path);
        return 1;
    }

    RealgarShader *shader = NULL;
    RealgarError *error = suffix && strcmp(suffix, ".spv") == 0
                              ? compile_spirv(input, size, gpu, &shader)
                              : compile_glsl(path, input, size, gpu, &shader);
    free(input);
    if (error) {
        fprintf(stderr, "%s\n", realgar_error_message(error));
        realgar_error_free(error);
        return 1;
    }

    describe(shader);
    const uint8_t *object = realgar_shader_object(shader, &size);
    bool is_saved = write_file(output, object, size);
    if (!is_saved) perror(output);
    realgar_shader_free(shader);
    return !is_saved;
}
