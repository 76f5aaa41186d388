//! What a pipeline tells the compiler beside its shaders.

use std::ffi::c_char;

use realgar::{ColorTarget, DescriptorBinding, PipelineState, VertexAttribute, VertexBuffer};

use crate::error::Error;
use crate::pointers::text;
use crate::settings::{Checked, set, try_set, variant};

const MAX_VERTEX_BINDINGS: u32 = 32;

/// The state of a pipeline that code depends on.
pub struct State(Checked<PipelineState>);

impl AsMut<Checked<PipelineState>> for State {
    fn as_mut(&mut self) -> &mut Checked<PipelineState> {
        &mut self.0
    }
}

/// A part of the state that is worked out from the shaders, until it is cleared or added to.
#[repr(u32)]
pub enum List {
    Descriptors,
    VertexBuffers,
    ColorTargets,
}

/// How a colour target is blended.
#[repr(u32)]
pub enum Blend {
    Off,
    /// With one source. The code also serves with blending off.
    On,
    /// With two. Only for the target at location 0, which is then the only one.
    DualSource,
}

/// Null stands for the defaults.
pub(crate) fn given(state: Option<&State>) -> Result<PipelineState, Error> {
    state.map_or_else(|| Ok(Default::default()), |state| state.0.get().cloned())
}

/// Bindings that are skipped have no attributes.
fn vertex_buffer(state: &mut PipelineState, binding: u32) -> Result<&mut VertexBuffer, Error> {
    if binding >= MAX_VERTEX_BINDINGS {
        return Err(Error::invalid(format!("there can be no vertex binding {binding}")));
    }
    let (all, binding) = (state.vertex_buffers.get_or_insert_default(), binding as usize);
    all.resize(all.len().max(binding + 1), VertexBuffer::new(0, Vec::new()));
    Ok(&mut all[binding])
}

/// What a lone shader gets.
#[unsafe(no_mangle)]
pub extern "C" fn realgar_state_new() -> Box<State> {
    Box::new(State(Checked::new(|| Ok(Default::default()))))
}

/// Makes a RealgarList empty, as the colour targets are of a pipeline that draws only depth.
#[unsafe(no_mangle)]
pub extern "C" fn realgar_state_clear(state: Option<&mut State>, list: u32) {
    type Clear = fn(&mut PipelineState);
    const ALL: [(u32, Clear); 3] = [
        (List::Descriptors as u32, |it| it.descriptors = Some(Vec::new())),
        (List::VertexBuffers as u32, |it| it.vertex_buffers = Some(Vec::new())),
        (List::ColorTargets as u32, |it| it.color_targets = Some([].into())),
    ];
    try_set(state, |state| variant(&ALL, list, "a list").map(|clear| clear(state)));
}

/// Adds a binding of `count` descriptors. `kind` is a RealgarDescriptorKind.
#[unsafe(no_mangle)]
pub extern "C" fn realgar_state_add_descriptors(
    state: Option<&mut State>,
    set: u32,
    binding: u32,
    kind: u32,
    count: u32,
) {
    use realgar::DescriptorKind::*;
    let all = [
        Sampler,
        CombinedImageSampler,
        SampledImage,
        StorageImage,
        UniformTexelBuffer,
        StorageTexelBuffer,
        UniformBuffer,
        StorageBuffer,
        InputAttachment,
        AccelerationStructure,
    ];
    try_set(state, |state| {
        let kind = variant(&all.map(|it| (it as u32, it)), kind, "a kind of descriptor")?;
        let mut row = DescriptorBinding::new(set, binding, kind);
        row.count = count;
        state.descriptors.get_or_insert_default().push(row);
        Ok(())
    });
}

/// Describes a binding of vertex input, below 32; by default its stride is 0. `alignment` is a
/// power of two that divides the buffer's address. 1 will do, but more can save loads.
#[unsafe(no_mangle)]
pub extern "C" fn realgar_state_set_vertex_buffer(
    state: Option<&mut State>,
    binding: u32,
    stride: u32,
    alignment: u32,
) {
    try_set(state, |state| {
        vertex_buffer(state, binding).map(|it| (it.stride, it.alignment) = (stride, alignment))
    });
}

/// Gives a binding one element for every `divisor` instances, or with 0 for all of them. By
/// default it has one for each vertex.
#[unsafe(no_mangle)]
pub extern "C" fn realgar_state_set_vertex_divisor(
    state: Option<&mut State>,
    binding: u32,
    divisor: u32,
) {
    try_set(state, |state| vertex_buffer(state, binding).map(|it| it.divisor = Some(divisor)));
}

/// `format` is a Vulkan name, such as "R8G8B8A8_UNORM", with or without "VK_FORMAT_".
#[unsafe(no_mangle)]
pub unsafe extern "C" fn realgar_state_add_vertex_attribute(
    state: Option<&mut State>,
    binding: u32,
    location: u32,
    offset: u32,
    format: *const c_char,
) {
    try_set(state, |state| {
        let attribute = VertexAttribute::new(location, offset, unsafe { text(format, "format") }?);
        vertex_buffer(state, binding).map(|it| it.attributes.push(attribute))
    });
}

/// `format` is a Vulkan name, and `blend` a RealgarBlend.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn realgar_state_set_color_target(
    state: Option<&mut State>,
    location: u32,
    format: *const c_char,
    blend: u32,
) {
    const ALL: [(u32, realgar::Blend); 3] = [
        (Blend::Off as u32, realgar::Blend::Off),
        (Blend::On as u32, realgar::Blend::On),
        (Blend::DualSource as u32, realgar::Blend::DualSource),
    ];
    try_set(state, |state| {
        let mut target = ColorTarget::new(unsafe { text(format, "format") }?);
        target.blend = variant(&ALL, blend, "a way to blend")?;
        state.color_targets.get_or_insert_default().insert(location, target);
        Ok(())
    });
}

/// 1, 2, 4 or 8, at the standard positions. By default 1.
#[unsafe(no_mangle)]
pub extern "C" fn realgar_state_set_samples(state: Option<&mut State>, samples: u32) {
    set(state, |state| state.samples = samples);
}

/// A bit for each clip plane that is enabled. By default all are.
#[unsafe(no_mangle)]
pub extern "C" fn realgar_state_set_clip_mask(state: Option<&mut State>, mask: u8) {
    set(state, |state| state.clip_mask = mask);
}

/// Whether each view is drawn into its own layer. By default the view is always 0.
#[unsafe(no_mangle)]
pub extern "C" fn realgar_state_set_multiview(state: Option<&mut State>, multiview: bool) {
    set(state, |state| state.multiview = multiview);
}

#[unsafe(no_mangle)]
pub extern "C" fn realgar_state_free(state: Option<Box<State>>) {
    drop(state);
}
