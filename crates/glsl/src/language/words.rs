//! Keywords, reserved words and the names of types.

use spirv::Dim;

use super::Extension::*;
use super::features::*;
use super::{Gate, NEVER, Only, since, with};
use crate::program::{Flags, Image, ImageKind, Numeric, Scalar, Storage, Type};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Keyword {
    Break,
    Case,
    Continue,
    Default,
    Demote,
    Discard,
    Do,
    Else,
    For,
    If,
    IgnoreIntersection,
    Return,
    Switch,
    TerminateInvocation,
    TerminateRay,
    While,
    Boolean(bool),
    Struct,
    Type(Type),
    CooperativeMatrix,
    Const,
    Attribute,
    Varying,
    InOut,
    Storage(Storage),
    Flag(Flags),
    Layout,
    Precision,
    DefaultPrecision,
    Subroutine,
    Intrinsic(Intrinsic),
}

/// The keywords of `GL_EXT_spirv_intrinsics` that take arguments.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Intrinsic {
    Instruction,
    ExecutionMode,
    ExecutionModeId,
    Decorate,
    DecorateId,
    DecorateString,
    StorageClass,
    Type,
}

/// A word is a keyword where its gate is open; or else reserved, where that one is; or else a name.
#[derive(Clone, Copy, Debug)]
pub struct Word {
    pub keyword: Option<(Keyword, Gate)>,
    pub reserved: Gate,
}

/// For suggestions.
#[rustfmt::skip]
pub const COMMON_WORDS: [&str; 24] = [
    "bool", "int", "uint", "float", "double", "vec2", "vec3", "vec4", "ivec2", "ivec3", "ivec4",
    "uvec2", "uvec3", "uvec4", "mat2", "mat3", "mat4", "sampler2D", "image2D", "return", "uniform",
    "const", "true", "false",
];

pub fn word(text: &str) -> Option<Word> {
    if !text.starts_with(|first: char| first.is_ascii_lowercase()) {
        return None;
    }
    let keyword =
        keyword(text).or_else(|| type_named(text).map(|(ty, gate)| (Keyword::Type(ty), gate)));
    let reserved = reserved(text, keyword.map(|(keyword, _)| keyword));
    (keyword.is_some() || reserved.is_some())
        .then(|| Word { keyword, reserved: reserved.unwrap_or(NOWHERE) })
}

#[rustfmt::skip]
fn keyword(text: &str) -> Option<(Keyword, Gate)> {
    use Keyword as K;
    const MEMORY: Gate =
        since(420, 310).or(&[ARB_shader_image_load_store, ARB_shader_storage_buffer_object]);
    const LAYOUT: Gate = since(140, 300).or(&[
        ARB_explicit_attrib_location, ARB_uniform_buffer_object, ARB_conservative_depth,
        ARB_fragment_coord_conventions, ARB_shading_language_420pack, ARB_compute_shader,
        ARB_separate_shader_objects, ARB_shader_image_load_store, ARB_shader_atomic_counters,
        ARB_explicit_uniform_location, ARB_post_depth_coverage, EXT_separate_shader_objects,
    ]);
    Some(match text {
        "break" => (K::Break, ALWAYS),
        "case" => (K::Case, V130),
        "continue" => (K::Continue, ALWAYS),
        "default" => (K::Default, V130),
        "demote" => (K::Demote, DEMOTE),
        "discard" => (K::Discard, ALWAYS),
        "do" => (K::Do, ALWAYS),
        "else" => (K::Else, ALWAYS),
        "for" => (K::For, ALWAYS),
        "if" => (K::If, ALWAYS),
        "ignoreIntersectionEXT" => (K::IgnoreIntersection, RAY_TRACING),
        "return" => (K::Return, ALWAYS),
        "switch" => (K::Switch, V130),
        "terminateInvocation" => (K::TerminateInvocation, with(&[EXT_terminate_invocation])),
        "terminateRayEXT" => (K::TerminateRay, RAY_TRACING),
        "while" => (K::While, ALWAYS),
        "true" => (K::Boolean(true), ALWAYS),
        "false" => (K::Boolean(false), ALWAYS),
        "struct" => (K::Struct, ALWAYS),
        "coopmat" => (K::CooperativeMatrix, COOPERATIVE_MATRIX),

        "const" => (K::Const, ALWAYS),
        "attribute" => (K::Attribute, DEPRECATED),
        "varying" => (K::Varying, DEPRECATED),
        "inout" => (K::InOut, ALWAYS),
        "in" => (K::Storage(Storage::In), ALWAYS),
        "out" => (K::Storage(Storage::Out), ALWAYS),
        "uniform" => (K::Storage(Storage::Uniform), ALWAYS),
        "buffer" => (K::Storage(Storage::Buffer), STORAGE_BUFFERS),
        "shared" => (K::Storage(Storage::Shared), COMPUTE),
        "rayPayloadEXT" => (K::Storage(Storage::RayPayload), RAY_TRACING),
        "rayPayloadInEXT" => (K::Storage(Storage::IncomingRayPayload), RAY_TRACING),
        "hitAttributeEXT" => (K::Storage(Storage::HitAttribute), RAY_TRACING),
        "callableDataEXT" => (K::Storage(Storage::CallableData), RAY_TRACING),
        "callableDataInEXT" => (K::Storage(Storage::IncomingCallableData), RAY_TRACING),
        "taskPayloadSharedEXT" => (K::Storage(Storage::TaskPayload), MESH),

        "smooth" => (K::Flag(Flags::SMOOTH), V130),
        "flat" => (K::Flag(Flags::FLAT), V130),
        "noperspective" => (K::Flag(Flags::NO_PERSPECTIVE),
            since(130, NEVER).or(&[NV_shader_noperspective_interpolation])),
        "pervertexEXT" => (K::Flag(Flags::PER_VERTEX), BARYCENTRIC),
        "centroid" => (K::Flag(Flags::CENTROID), V120),
        "sample" => (K::Flag(Flags::SAMPLE), INTERPOLATE_AT),
        "patch" => (K::Flag(Flags::PATCH), TESSELLATION),
        "perprimitiveEXT" => (K::Flag(Flags::PER_PRIMITIVE), MESH),
        "invariant" => (K::Flag(Flags::INVARIANT), since(120, 100)),
        "precise" => (K::Flag(Flags::PRECISE), GPU_SHADER5),
        "nonuniformEXT" => (K::Flag(Flags::NON_UNIFORM), NON_UNIFORM),
        "coherent" => (K::Flag(Flags::COHERENT), MEMORY),
        "volatile" => (K::Flag(Flags::VOLATILE), MEMORY),
        "restrict" => (K::Flag(Flags::RESTRICT), MEMORY),
        "readonly" => (K::Flag(Flags::READ_ONLY), MEMORY),
        "writeonly" => (K::Flag(Flags::WRITE_ONLY), MEMORY),
        "nontemporal" => (K::Flag(Flags::NON_TEMPORAL), with(&[EXT_nontemporal_keyword])),
        "nonprivate" => (K::Flag(Flags::NON_PRIVATE), MEMORY_SCOPES),
        "subgroupcoherent" => (K::Flag(Flags::SUBGROUP_COHERENT), MEMORY_SCOPES),
        "workgroupcoherent" => (K::Flag(Flags::WORKGROUP_COHERENT), MEMORY_SCOPES),
        "queuefamilycoherent" => (K::Flag(Flags::QUEUE_FAMILY_COHERENT), MEMORY_SCOPES),
        "devicecoherent" => (K::Flag(Flags::DEVICE_COHERENT), MEMORY_SCOPES),
        "shadercallcoherent" => (K::Flag(Flags::SHADER_CALL_COHERENT), RAY_TRACING),

        "layout" => (K::Layout, LAYOUT),
        "lowp" | "mediump" | "highp" => (K::Precision, since(130, 100)),
        "precision" => (K::DefaultPrecision, since(130, 100)),
        "subroutine" => (K::Subroutine, since(400, NEVER)),

        "spirv_by_reference" => (K::Flag(Flags::BY_REFERENCE), SPIRV_INTRINSICS),
        "spirv_literal" => (K::Flag(Flags::LITERAL), SPIRV_INTRINSICS),
        "spirv_instruction" => (K::Intrinsic(Intrinsic::Instruction), SPIRV_INTRINSICS),
        "spirv_execution_mode" => (K::Intrinsic(Intrinsic::ExecutionMode), SPIRV_INTRINSICS),
        "spirv_execution_mode_id" => (K::Intrinsic(Intrinsic::ExecutionModeId), SPIRV_INTRINSICS),
        "spirv_decorate" => (K::Intrinsic(Intrinsic::Decorate), SPIRV_INTRINSICS),
        "spirv_decorate_id" => (K::Intrinsic(Intrinsic::DecorateId), SPIRV_INTRINSICS),
        "spirv_decorate_string" => (K::Intrinsic(Intrinsic::DecorateString), SPIRV_INTRINSICS),
        "spirv_storage_class" => (K::Intrinsic(Intrinsic::StorageClass), SPIRV_INTRINSICS),
        "spirv_type" => (K::Intrinsic(Intrinsic::Type), SPIRV_INTRINSICS),
        _ => return None,
    })
}

#[rustfmt::skip]
fn reserved(text: &str, keyword: Option<Keyword>) -> Option<Gate> {
    Some(match text {
        "asm" | "attribute" | "cast" | "class" | "default" | "double" | "dvec2" | "dvec3" | "dvec4"
        | "enum" | "extern" | "external" | "fixed" | "fvec2" | "fvec3" | "fvec4" | "goto" | "half"
        | "hvec2" | "hvec3" | "hvec4" | "inline" | "input" | "interface" | "long" | "namespace"
        | "noinline" | "output" | "public" | "sampler1D" | "sampler1DShadow" | "sampler2DRect"
        | "sampler2DRectShadow" | "sampler2DShadow" | "sampler3D" | "sampler3DRect" | "short"
        | "sizeof" | "static" | "switch" | "template" | "this" | "typedef" | "union" | "unsigned"
        | "using" | "varying" | "volatile" => ALWAYS,
        "lowp" | "mediump" | "highp" | "precision" => since(120, 100),
        "flat" | "superp" => since(130, 100),
        "active" | "common" | "filter" | "noperspective" | "partition" | "image1DShadow"
        | "image2DShadow" | "image1DArrayShadow" | "image2DArrayShadow" => V130,
        "atomic_uint" | "coherent" | "readonly" | "resource" | "restrict" | "writeonly" => {
            since(420, 300)
        }
        "patch" | "sample" | "subroutine" => since(400, 300),
        "precise" => since(400, 310),
        "row_major" => since(130, NEVER).only(Only::Compatibility),
        _ => match keyword? {
            Keyword::Type(Type::Image(image)) if image.scalar.bits() == 32 => match image {
                Image { kind: ImageKind::Texture | ImageKind::Subpass, .. } => return None,
                Image { dim: Dim::DimCube, is_array: true, .. } => since(400, 310),
                Image { is_multisampled: true, kind: ImageKind::Storage, .. } => since(420, 310),
                Image { dim: Dim::DimRect, kind: ImageKind::Storage, .. } => since(420, 310),
                Image { is_multisampled: true, .. } => since(150, 300),
                Image { dim: Dim::DimRect, .. } => since(140, 300),
                _ => V130,
            },
            _ => return None,
        },
    })
}

/// A type that has a name of its own, and the gate of that name.
pub fn type_named(text: &str) -> Option<(Type, Gate)> {
    Some(match text {
        "void" => (Type::Void, ALWAYS),
        "sampler" => (Type::Sampler { is_shadow: false }, VULKAN),
        "samplerShadow" => (Type::Sampler { is_shadow: true }, VULKAN),
        "atomic_uint" => (Type::AtomicCounter, ATOMIC_COUNTERS),
        "accelerationStructureEXT" => (Type::AccelerationStructure, RAYS),
        "rayQueryEXT" => (Type::RayQuery, RAY_QUERY),
        _ => return numeric_named(text).or_else(|| image_named(text)),
    })
}

fn numeric_named(text: &str) -> Option<(Type, Gate)> {
    let size = |digit: &u8| (b'2'..=b'4').contains(digit).then(|| digit - b'0');
    let (prefix, columns, rows) = match text.as_bytes() {
        [prefix @ .., b'v', b'e', b'c', rows] => (Some(prefix), 1, size(rows)?),
        [prefix @ .., b'm', b'a', b't', both] => (Some(prefix), size(both)?, size(both)?),
        [prefix @ .., b'm', b'a', b't', columns, b'x', rows] => {
            (Some(prefix), size(columns)?, size(rows)?)
        }
        _ => (None, 1, 1),
    };
    let alias = |scalar, name: &str, short: &str, extension| {
        prefix.map_or(text == name, |it| it == short.as_bytes()).then(|| (scalar, with(extension)))
    };
    let usual = Scalar::ALL.into_iter().find(|scalar| {
        prefix.map_or(text == scalar.name(), |prefix| prefix == scalar.prefix().as_bytes())
    });
    let (scalar, gate) = usual
        .map(|scalar| (scalar, if columns > 1 { arithmetic(scalar) } else { storage(scalar) }))
        .or(alias(Scalar::I32, "int32_t", "i32", &[EXT_shader_explicit_arithmetic_types_int32]))
        .or(alias(Scalar::U32, "uint32_t", "u32", &[EXT_shader_explicit_arithmetic_types_int32]))
        .or(alias(Scalar::F32, "float32_t", "f32", &[EXT_shader_explicit_arithmetic_types_float32]))
        .or(alias(Scalar::F64, "float64_t", "f64", &[EXT_shader_explicit_arithmetic_types_float64]))
        .filter(|(scalar, _)| columns == 1 || scalar.is_float())?;
    let gate = if text.starts_with("mat") && text.contains('x') { V120 } else { gate };
    Some((Type::Numeric(Numeric { scalar, rows, columns }), gate))
}

fn image_named(mut text: &str) -> Option<(Type, Gate)> {
    let mut take = |word: &str| text.strip_prefix(word).map(|rest| text = rest).is_some();
    let is_plain_image = take("image");
    let scalars = [Scalar::I64, Scalar::U64, Scalar::I32, Scalar::U32, Scalar::F32];
    let scalar = match is_plain_image {
        true => Scalar::F32,
        false => scalars.into_iter().find(|scalar| take(scalar.prefix()))?,
    };
    let kind = match is_plain_image {
        true => ImageKind::Storage,
        false => ImageKind::ALL.into_iter().find(|kind| take(kind.name()))?,
    };
    let dim = match kind {
        ImageKind::Subpass => Dim::DimSubpassData,
        _ => Image::DIMS.into_iter().find(|(_, name)| take(name))?.0,
    };
    let (is_multisampled, is_array, is_shadow) = (take("MS"), take("Array"), take("Shadow"));
    let image = Image { kind, scalar, dim, is_multisampled, is_array, is_shadow };
    let exists = text.is_empty()
        && (!is_multisampled || matches!(dim, Dim::Dim2D | Dim::DimSubpassData) && !is_shadow)
        && (!is_array || matches!(dim, Dim::Dim1D | Dim::Dim2D | Dim::DimCube))
        && (!is_shadow || scalar == Scalar::F32 && kind == ImageKind::Combined)
        && (!is_shadow || !matches!(dim, Dim::Dim3D | Dim::DimBuffer))
        && (scalar.bits() == 32 || kind == ImageKind::Storage);
    exists.then(|| (Type::Image(image), image_gate(image)))
}

fn image_gate(image: Image) -> Gate {
    use Dim::*;
    let Image { kind, scalar, dim, is_multisampled, is_array, is_shadow } = image;
    let is_float = scalar == Scalar::F32;
    match (kind, dim) {
        _ if scalar.bits() == 64 => with(&[EXT_shader_image_int64]),
        (ImageKind::Texture | ImageKind::Subpass, _) => ALWAYS.only(Only::Vulkan),
        (ImageKind::Storage, DimBuffer) => {
            since(420, 320).or(&[ARB_shader_image_load_store, EXT_texture_buffer])
        }
        (ImageKind::Storage, DimCube) if is_array => {
            since(420, 320).or(&[ARB_shader_image_load_store, EXT_texture_cube_map_array])
        }
        (ImageKind::Storage, Dim2D | Dim3D | DimCube) if !is_multisampled => IMAGES,
        (ImageKind::Storage, _) => since(420, NEVER).or(&[ARB_shader_image_load_store]),
        _ if is_multisampled && is_array => {
            since(150, 320).or(&[ARB_texture_multisample, OES_texture_storage_multisample_2d_array])
        }
        _ if is_multisampled => since(150, 310).or(&[ARB_texture_multisample]),
        (_, DimBuffer) => since(140, 320).or(&[EXT_texture_buffer]),
        (_, DimRect) if is_float => since(140, NEVER).or(&[ARB_texture_rectangle]),
        (_, DimRect) => since(140, NEVER),
        (_, DimCube) if is_array => CUBE_ARRAYS,
        (_, Dim1D) if !is_float => since(130, NEVER),
        (_, Dim1D) if is_array => since(130, NEVER).or(&[EXT_texture_array]),
        (_, Dim1D) => DESKTOP,
        _ if !is_float || is_shadow && dim == DimCube => V130,
        _ if is_array => V130.or(&[EXT_texture_array]),
        (_, Dim3D) => since(0, 300).or(&[OES_texture_3D]),
        _ if is_shadow => since(0, 300),
        _ => ALWAYS,
    }
}
