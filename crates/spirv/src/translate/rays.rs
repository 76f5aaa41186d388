//! Ray queries, and the calls and the variables of ray-tracing pipelines.

use realgar_ir::{
    self as ir, Access, Attribute, Spaces, Stage, SystemValue, Value, Variable, VariableId,
};
use realgar_rays::calls::{self, Verdict};
use realgar_rays::{Hit, Property, Query, Ray, Record};
use rustc_hash::FxHashMap;
use smallvec::smallvec;
use spirv::{BuiltIn, Decoration, Op, StorageClass};

use super::Translator;
use super::pointers::{Pointer, Root};
use super::types::{TypeId, fits};
use crate::library::Scalars;
use crate::module::Instruction;
use crate::{Result, invalid, unsupported};

const STACK_SCALE: u32 = Query::STACK_SIZE / Query::STATE_SIZE;

#[derive(Default)]
pub struct Rays {
    /// For each variable that has queries: one of the same shape, only larger, with their stacks.
    stacks: FxHashMap<VariableId, VariableId>,
    /// The record of the ray that the shader traces.
    outgoing: Option<VariableId>,
}

fn asked_by(op: Op) -> Option<Property> {
    use Op::*;
    Some(match op {
        RayQueryGetRayFlagsKHR => Property::Flags,
        RayQueryGetRayTMinKHR => Property::TMin,
        RayQueryGetWorldRayOriginKHR => Property::WorldOrigin,
        RayQueryGetWorldRayDirectionKHR => Property::WorldDirection,
        RayQueryGetIntersectionTypeKHR => Property::Type,
        RayQueryGetIntersectionTKHR => Property::T,
        RayQueryGetIntersectionBarycentricsKHR => Property::Weights,
        RayQueryGetIntersectionFrontFaceKHR => Property::IsFront,
        RayQueryGetIntersectionObjectRayOriginKHR => Property::ObjectOrigin,
        RayQueryGetIntersectionObjectRayDirectionKHR => Property::ObjectDirection,
        RayQueryGetIntersectionInstanceIdKHR => Property::InstanceId,
        RayQueryGetIntersectionInstanceCustomIndexKHR => Property::CustomIndex,
        RayQueryGetIntersectionInstanceShaderBindingTableRecordOffsetKHR => Property::RecordOffset,
        RayQueryGetIntersectionObjectToWorldKHR => Property::ObjectToWorld,
        RayQueryGetIntersectionWorldToObjectKHR => Property::WorldToObject,
        RayQueryGetIntersectionPrimitiveIndexKHR => Property::Primitive,
        RayQueryGetIntersectionGeometryIndexKHR => Property::Geometry,
        RayQueryGetIntersectionTriangleVertexPositionsKHR => Property::Positions,
        _ => return None,
    })
}

/// What a built-in variable has, if the stage has it.
fn held_by(built_in: BuiltIn, stage: Stage) -> Option<Property> {
    use BuiltIn::*;
    let has_hit = matches!(stage, Stage::AnyHit | Stage::ClosestHit | Stage::Intersection);
    Some(match built_in {
        _ if !has_hit && stage != Stage::Miss => return None,
        IncomingRayFlagsKHR => Property::Flags,
        CullMaskKHR => Property::CullMask,
        WorldRayOriginKHR => Property::WorldOrigin,
        WorldRayDirectionKHR => Property::WorldDirection,
        RayTminKHR => Property::TMin,
        RayTmaxKHR => Property::T,
        _ if !has_hit => return None,
        HitKindKHR => Property::Kind,
        ObjectRayOriginKHR => Property::ObjectOrigin,
        ObjectRayDirectionKHR => Property::ObjectDirection,
        InstanceId => Property::InstanceId,
        InstanceCustomIndexKHR => Property::CustomIndex,
        ObjectToWorldKHR => Property::ObjectToWorld,
        WorldToObjectKHR => Property::WorldToObject,
        PrimitiveId => Property::Primitive,
        RayGeometryIndexKHR => Property::Geometry,
        HitTriangleVertexPositionsKHR => Property::Positions,
        _ => return None,
    })
}

fn is_call(op: Op) -> bool {
    matches!(op, Op::TraceRayKHR | Op::ExecuteCallableKHR | Op::ReportIntersectionKHR)
}

pub fn is_ray_op(op: Op) -> bool {
    use Op::*;
    let is_of_query = matches!(
        op,
        RayQueryInitializeKHR
            | RayQueryTerminateKHR
            | RayQueryProceedKHR
            | RayQueryConfirmIntersectionKHR
            | RayQueryGenerateIntersectionKHR
            | RayQueryGetIntersectionCandidateAABBOpaqueKHR
    );
    is_of_query || is_call(op) || asked_by(op).is_some() || op == ConvertUToAccelerationStructureKHR
}

impl Translator<'_> {
    pub(super) fn ray_op(&mut self, instruction: Instruction) -> Result {
        use Op::*;
        let [first] = instruction.fixed()?;
        let results: Scalars = match instruction.op {
            op if is_call(op) => return self.ray_call(instruction),
            RayQueryInitializeKHR => {
                let [_, scene, flags, mask, origin, t_min, direction, t_max] =
                    instruction.fixed()?;
                let ray = self.ray([scene, flags, mask, origin, t_min, direction, t_max])?;
                return self.ray_query_of(first).map(|query| query.start(self.b, ray));
            }
            RayQueryTerminateKHR => {
                return self.ray_query_of(first).map(|query| query.terminate(self.b));
            }
            RayQueryConfirmIntersectionKHR => {
                return self.ray_query_of(first).map(|query| query.confirm(self.b));
            }
            RayQueryGenerateIntersectionKHR => {
                let [t] = self.dwords(instruction.word(1)?)?;
                return self.ray_query_of(first).map(|query| query.generate(self.b, t));
            }
            ConvertUToAccelerationStructureKHR => {
                let parts = self.value(instruction.word(2)?)?;
                self.b.regroup(&parts, ir::Type::B64).into_iter().collect()
            }
            RayQueryProceedKHR => {
                smallvec![self.ray_query_of(instruction.word(2)?)?.proceed(self.b)]
            }
            op => {
                let query = self.ray_query_of(instruction.word(2)?)?;
                let which = instruction.rest(3).first().map(|&id| self.constant(id)).transpose()?;
                let hit = if which == Some(0) { Hit::Candidate } else { Hit::Committed };
                match asked_by(op) {
                    Some(property) => query.state.read(self.b, hit, property).into_iter().collect(),
                    None => smallvec![query.is_opaque(self.b)],
                }
            }
        };
        self.define(instruction.word(1)?, self.ty(first)?, &results)
    }

    fn ray_call(&mut self, instruction: Instruction) -> Result {
        use Stage::*;
        match (instruction.op, self.shader.stage) {
            (Op::TraceRayKHR, stage @ (RayGeneration | ClosestHit | Miss)) => {
                let [scene, flags, mask, offset, stride, miss, rest @ ..] =
                    instruction.fixed::<11>()?;
                let [origin, t_min, direction, t_max, payload] = rest;
                let ray = self.ray([scene, flags, mask, origin, t_min, direction, t_max])?;
                let selection = [self.dword(offset)?, self.dword(stride)?, self.dword(miss)?];
                let (record, [payload]) = (self.outgoing(), self.dwords(payload)?);
                calls::trace(self.b, stage, record, (ray, selection), payload);
                Ok(())
            }
            (Op::ExecuteCallableKHR, RayGeneration | ClosestHit | Miss | Callable) => {
                let [index, data] = instruction.fixed()?;
                let (index, [data]) = (self.dword(index)?, self.dwords(data)?);
                calls::execute_callable(self.b, index, data);
                Ok(())
            }
            (Op::ReportIntersectionKHR, Intersection) => {
                let [ty, id, t, kind] = instruction.fixed()?;
                let ([t], kind) = (self.dwords(t)?, self.dword(kind)?);
                let is_accepted = calls::report_intersection(self.b, t, kind);
                self.define(id, self.ty(ty)?, &[is_accepted])
            }
            _ => Err(invalid("the stage cannot do this")),
        }
    }

    pub(super) fn end_any_hit(&mut self, op: Op) {
        let verdict = if op == Op::TerminateRayKHR { Verdict::Terminate } else { Verdict::Ignore };
        calls::decide(self.b, verdict);
    }

    fn dwords<const N: usize>(&mut self, id: u32) -> Result<[Value; N]> {
        let scalars = self.sized(id, N)?;
        match scalars.iter().all(|&each| self.b.type_of(each) == ir::Type::B32) {
            true => Ok(std::array::from_fn(|at| scalars[at])),
            false => Err(invalid(format_args!("%{id} does not have 32 bits"))),
        }
    }

    fn ray(&mut self, ids: [u32; 7]) -> Result<Ray> {
        let [scene, flags, mask, origin, t_min, direction, t_max] = ids;
        let scene = Some(self.scalar(scene)?).filter(|&it| self.b.type_of(it) == ir::Type::B64);
        Ok(Ray {
            scene: scene.ok_or_else(|| invalid("an acceleration structure is needed"))?,
            flags: self.dword(flags)?,
            cull_mask: self.dword(mask)?,
            origin: self.dwords(origin)?,
            t_min: self.dwords::<1>(t_min)?[0],
            direction: self.dwords(direction)?,
            t_max: self.dwords::<1>(t_max)?[0],
        })
    }

    fn private_root(&mut self, variable: VariableId) -> Value {
        let root = Attribute::Root { variable, space: Spaces::PRIVATE };
        self.b.emit(ir::Op::deref_var, ir::Type::Deref, &[], root)
    }

    fn outgoing(&mut self) -> Record {
        let record = Variable::new(Spaces::PRIVATE, calls::RECORD_SIZE, 16);
        let variable =
            *self.rays.outgoing.get_or_insert_with(|| self.shader.variables.push(record));
        Record::private(self.private_root(variable))
    }

    fn ray_query_of(&mut self, id: u32) -> Result<Query> {
        let pointer = self.pointer(id)?;
        let variables = &mut self.shader.variables;
        let own = match pointer.root {
            _ if self.types[pointer.ty].size != Query::STATE_SIZE => {
                return Err(invalid("a ray query is needed"));
            }
            Root::Variable(own) if variables[own].space == Spaces::PRIVATE => own,
            _ => return Err(unsupported("a ray query behind a variable pointer")),
        };
        let size = fits(u64::from(variables[own].size) * u64::from(STACK_SCALE))?;
        let stacks = Variable::new(Spaces::PRIVATE, size, 4);
        let stacks = *self.rays.stacks.entry(own).or_insert_with(|| variables.push(stacks));
        let mut stack = self.private_root(stacks);
        for step in self.steps_of(pointer).into_iter().rev() {
            let stride = step.stride.wrapping_mul(STACK_SCALE);
            let array = Attribute::Array { stride, length: step.length };
            stack = self.b.emit(ir::Op::deref_index, ir::Type::Deref, &[stack, step.index], array);
        }
        let stack =
            Record::private(self.b.deref_member(stack, pointer.offset.wrapping_mul(STACK_SCALE)));
        Ok(Query { state: Record::private(self.deref(pointer)), stack })
    }

    pub(super) fn load_structure(&mut self, pointer: Pointer) -> Scalars {
        let (op, place) = (ir::Op::acceleration_structure, self.deref(pointer));
        smallvec![self.b.emit(op, ir::Type::B64, &[place], Attribute::None)]
    }

    pub(super) fn ray_built_in(&mut self, built_in: BuiltIn) -> Option<Scalars> {
        let (b, stage) = (&mut *self.b, self.shader.stage);
        let system = match built_in {
            BuiltIn::LaunchIdKHR => SystemValue::LaunchId,
            BuiltIn::LaunchSizeKHR => SystemValue::LaunchSize,
            _ => {
                let property = held_by(built_in, stage)?;
                // A box has no t of its own.
                let is_limit = (property, stage) == (Property::T, Stage::Intersection);
                let hit = if is_limit { Hit::Committed } else { calls::hit_of(stage) };
                return Some(calls::incoming(b).read(b, hit, property).into_iter().collect());
            }
        };
        Some((0..3).map(|axis| b.system_value(system, axis)).collect())
    }

    /// Where a variable of a ray-tracing shader is, if it is not in the shader's own memory.
    pub(super) fn given_by_caller(
        &mut self,
        id: u32,
        class: StorageClass,
        ty: TypeId,
    ) -> Result<Option<Pointer>> {
        let (b, stage, size) = (&mut *self.b, self.shader.stage, self.types[ty].size);
        let hit = calls::hit_of(stage);
        let built_in =
            || BuiltIn::from_u32(self.module.decorations.of(id).get(Decoration::BuiltIn)?);
        let (address, spaces) = match class {
            _ if !stage.is_ray_tracing() => return Ok(None),
            StorageClass::IncomingRayPayloadKHR | StorageClass::IncomingCallableDataKHR => {
                (b.system_value(SystemValue::Payload, 0), Spaces::PRIVATE)
            }
            StorageClass::HitAttributeKHR if size > Hit::ATTRIBUTES_SIZE => {
                let most = Hit::ATTRIBUTES_SIZE;
                return Err(unsupported(format_args!("a hit attribute of more than {most} bytes")));
            }
            StorageClass::HitAttributeKHR => (calls::attributes(b, hit), Spaces::PRIVATE),
            StorageClass::ShaderRecordBufferKHR => (calls::shader_record(b), Spaces::GLOBAL),
            StorageClass::Input if let Some(built_in) = built_in() => {
                let Some(property) = held_by(built_in, stage) else { return Ok(None) };
                match calls::incoming(b).locate(b, hit, property) {
                    Some((address, own)) if own == size => (address, Spaces::GLOBAL),
                    Some(_) => return Err(invalid(format_args!("{built_in:?} has another type"))),
                    None => {
                        return Ok(Some(Pointer::new(
                            Root::BuiltIn(built_in),
                            ty,
                            4,
                            Access::empty(),
                        )));
                    }
                }
            }
            _ => return Ok(None),
        };
        let access = if spaces == Spaces::GLOBAL { Access::UNCHANGING } else { Access::empty() };
        Ok(Some(Pointer::new(Root::Address(address, spaces), ty, 4, access)))
    }
}
