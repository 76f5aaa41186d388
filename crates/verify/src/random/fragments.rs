//! What only a random fragment shader does: it interpolates, samples, takes derivatives, and turns
//! lanes into helpers.

use realgar_ir::abi::DescriptorKind;
use realgar_ir::{
    Access, Attribute, Binding, ImageAccess, Interpolation, IoDeclaration, Location, Number, Op,
    Shader, Spaces, Stage, SystemValue, Type, Value, Variable, VariableId,
};

use super::statements::Generator;

const DERIVATIVES: [Op; 4] = [Op::ddx_fine, Op::ddy_fine, Op::ddx_coarse, Op::ddy_coarse];
const COMPONENTS: u8 = 4;
const BLENDED: Location = Location::Numbered(0);
const FLAT: Location = Location::Numbered(1);

/// Makes a fragment shader of `shader`, and gives its texture.
pub fn declare(shader: &mut Shader) -> VariableId {
    let row = |location: Location, number, interpolation| IoDeclaration {
        first: location.slot(0),
        components: COMPONENTS,
        width: Type::B32,
        number,
        interpolation,
    };
    (shader.stage, shader.workgroup_size) = (Stage::Fragment, [1; 3]);
    shader.inputs = vec![
        row(BLENDED, Number::Float, Interpolation::Perspective),
        row(FLAT, Number::Uint, Interpolation::Flat),
    ];
    shader.outputs = vec![row(Location::Numbered(0), Number::Uint, Interpolation::Flat)];
    shader.variables.push(Variable {
        binding: Some(Binding { set: 1, binding: 0, count: 1 }),
        opaque: Some(DescriptorKind::CombinedImageSampler),
        ..Variable::new(Spaces::IMAGE, 0, 4)
    })
}

impl Generator<'_> {
    /// A number that no other pixel of a wave along a diagonal has.
    pub fn pixel(&mut self) -> Value {
        let [x, y] = [0, 1].map(|axis| {
            let position = self.b.system_value(SystemValue::FragmentPosition, axis);
            self.b.emit(Op::f2u, Type::B32, &[position], Attribute::None)
        });
        let (column, row) = (self.b.iadd(x, x), self.b.with_constant(Op::iand, y, 1));
        self.b.iadd(column, row)
    }

    pub fn varying(&mut self) -> Value {
        let component = self.random.u8(..COMPONENTS);
        let io = |location: Location| Attribute::Io { slot: location.slot(component), vertex: 0 };
        match self.random.u8(..4) {
            0 => self.is_helper(),
            1 => self.b.emit(Op::load_input, Type::B32, &[], io(FLAT)),
            _ => {
                let weights =
                    [0, 1].map(|at| self.b.system_value(SystemValue::PerspectiveCenter, at));
                self.b.emit(Op::interpolate, Type::B32, &weights, io(BLENDED))
            }
        }
    }

    fn is_helper(&mut self) -> Value {
        self.b.emit(Op::is_helper, Type::B1, &[], Attribute::None)
    }

    /// What a helper reads of memory that is written is not defined.
    pub fn unless_helper(&mut self, value: Value) -> Value {
        if self.texture.is_none() {
            return value;
        }
        let (is_helper, zero) = (self.is_helper(), self.b.int(self.b.type_of(value), 0));
        self.b.select(is_helper, zero, value)
    }

    pub fn fragment_statement(&mut self, texture: VariableId) {
        if self.looks_across && self.random.bool() {
            return self.across_quad(texture);
        }
        // It is seldom true, so that some lanes get to the end.
        let (pixel, other) = (self.pixel(), self.value(Type::B32));
        let mixed = if self.random.u8(..4) == 0 { other } else { self.b.ixor(pixel, other) };
        let (bits, zero) = (self.random.u64(..64) | 1 << self.random.u8(..4), self.b.u32(0));
        let some = self.b.with_constant(Op::iand, mixed, bits);
        let condition = self.b.ieq(some, zero);
        if self.open.is_empty() || self.random.u8(..3) > 0 {
            self.b.emit(Op::demote, Type::Void, &[condition], Attribute::None);
            return;
        }
        let shader = self.open[0];
        self.b.if_then(condition, |b| {
            let always = b.bool(true);
            b.emit(Op::demote, Type::Void, &[always], Attribute::None);
            b.exit(shader, &[]);
        });
    }

    /// A derivative or a sample, in the quads that are whole.
    fn across_quad(&mut self, texture: VariableId) {
        let place = [(); 2].map(|()| {
            let (bits, scale) = (self.value(Type::B32), self.b.float(Type::B32, 1.0 / 512.0));
            let small = self.b.with_constant(Op::iand, bits, 0xff);
            let number = self.b.emit(Op::u2f, Type::B32, &[small], Attribute::None);
            self.b.fmul(number, scale)
        });
        let (always, lane) = (self.b.bool(true), self.b.lane_index());
        let active = self.b.ballot(self.shader.mask_type(), always);
        let is_whole = (1..4).fold(always, |so_far, distance| {
            let other = self.b.with_constant(Op::ixor, lane, distance);
            let is_active = self.b.test_bit(active, other);
            self.b.iand(so_far, is_active)
        });
        let region = self.b.begin_if(is_whole, Default::default());
        let value = match DERIVATIVES.get(self.random.usize(..6)) {
            Some(&op) => self.b.emit(op, Type::B32, &place[..1], Attribute::None),
            None => {
                let (mask, access) = (1 << self.random.u8(..COMPONENTS), Access::UNCHANGING);
                let image =
                    Attribute::Image(ImageAccess { mask, access, ..ImageAccess::default() });
                let root = self.root(texture);
                self.b.emit(Op::image_sample, Type::B32, &[root, root, place[0], place[1]], image)
            }
        };
        self.assign(value);
        self.b.exit(region, &[]);
        self.b.begin_else();
        self.b.exit(region, &[]);
        self.b.end();
    }

    pub fn store_color(&mut self) {
        let color = [(); COMPONENTS as usize].map(|()| self.value(Type::B32));
        for (slot, value) in self.shader.outputs[0].slots().zip(color) {
            self.b.emit(Op::store_output, Type::Void, &[value], Attribute::Io { slot, vertex: 0 });
        }
    }
}
