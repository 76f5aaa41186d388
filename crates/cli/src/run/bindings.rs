//! Binds what the command line gives, and finds what it has left out.

use realgar_device::{Need, Needed, Program, Resources};
use realgar_memory::{Filter, Sampler};

use super::{Arguments, Buffers};
use crate::data::Spec;
use crate::files::Failure;

/// The most that one binding is given.
const MAX_SAMPLERS: u32 = 4096;

impl Arguments {
    pub(super) fn resources(
        &self,
        programs: &[Program],
        buffers: &mut Buffers,
    ) -> Result<Resources, Failure> {
        let (mut resources, filter) = (Resources::default(), Filter::Linear);
        let sampler = Sampler {
            mag_filter: filter,
            min_filter: filter,
            mip_filter: filter,
            ..Sampler::default()
        };
        for (place, spec) in &self.bind {
            if let Spec::Picture(input, output) = spec {
                let image = buffers.image(input, output.as_ref())?;
                resources.images.entry(*place).or_default().push(image);
                resources.samplers.entry(*place).or_default().push(sampler);
            } else {
                resources
                    .buffers
                    .entry(*place)
                    .or_default()
                    .push(buffers.buffer(spec, &self.input)?);
            }
        }
        for spec in &self.push {
            let (bytes, pushed) =
                (buffers.value(spec, &self.input)?, &mut resources.push_constants);
            let alignment = if matches!(spec, Spec::Bytes(_)) { 1 } else { bytes.len() };
            pushed.resize(pushed.len().next_multiple_of(alignment), 0);
            pushed.extend(bytes);
        }
        let shown =
            self.show.iter().map(|&(place, _)| Needed { place, kind: Need::Buffer, count: 1 });
        for Needed { place, kind, count } in programs.iter().flat_map(Program::needs).chain(shown) {
            let (set, binding) = place;
            let spec = match kind {
                Need::Buffer if !resources.buffers.contains_key(&place) => "SPEC",
                Need::Image if !resources.images.contains_key(&place) => "png:FILE",
                Need::Scene => {
                    return Err(Failure::new(
                        &self.input,
                        "`run` has no acceleration structures: write a script for `test`",
                    ));
                }
                Need::TexelBuffer => {
                    return Err(Failure::new(&self.input, "a texel buffer cannot be bound"));
                }
                Need::Sampler => {
                    let array = resources.samplers.entry(place).or_default();
                    array.resize(array.len().max(count.clamp(1, MAX_SAMPLERS) as usize), sampler);
                    continue;
                }
                _ => continue,
            };
            let why =
                format!("nothing is bound at {set}:{binding}; use --bind {set}:{binding}={spec}");
            return Err(Failure::new(&self.input, why));
        }
        Ok(resources)
    }
}
