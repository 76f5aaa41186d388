//! Every operation: its operands, its properties and, for arithmetic, its meaning.
//!
//! In a fold, an `int` or `b32` is a zero-extended `u64`, a `sint` or `s32` is an `i64`, and a
//! `float` is an `f64`; the result is cut or rounded to its width. A fold that gives `None`
//! leaves the result unspecified: any value, but never a fault.

use super::evaluate::{
    bit_field, dot4, floored_remainder, highest_bit, maximum, minimum, sine_of_turns, slot,
};
use super::{OpInfo, Properties, operations};
use crate::Type;
use crate::float::{from_host, from_host_toward_zero};

operations! {
    |at|
    arithmetic {
        iadd(a: int, b: int) -> int [COMMUTATIVE] => a.wrapping_add(b);
        isub(a: int, b: int) -> int => a.wrapping_sub(b);
        imul(a: int, b: int) -> int [COMMUTATIVE] => a.wrapping_mul(b);
        ineg(a: int) -> int => a.wrapping_neg();
        iabs(a: sint) -> sint => a.wrapping_abs();
        umul_high(a: int, b: int) -> int [COMMUTATIVE]
            => ((u128::from(a) * u128::from(b)) >> at.ty.bits()) as u64;
        imul_high(a: sint, b: sint) -> sint [COMMUTATIVE]
            => ((i128::from(a) * i128::from(b)) >> at.ty.bits()) as i64;
        udiv(a: int, b: int) -> int => a.checked_div(b);
        umod(a: int, b: int) -> int => a.checked_rem(b);
        idiv(a: sint, b: sint) -> sint => (b != 0).then(|| a.wrapping_div(b));
        /// The remainder with the sign of `a`.
        irem(a: sint, b: sint) -> sint => (b != 0).then(|| a.wrapping_rem(b));
        /// The remainder with the sign of `b`.
        imod(a: sint, b: sint) -> sint => floored_remainder(a, b);
        uadd_sat(a: int, b: int) -> int [COMMUTATIVE] => a.saturating_add(b).min(at.ty.mask());
        usub_sat(a: int, b: int) -> int => a.saturating_sub(b);
        iadd_sat(a: sint, b: sint) -> sint [COMMUTATIVE]
            => at.saturate(i128::from(a) + i128::from(b));
        isub_sat(a: sint, b: sint) -> sint => at.saturate(i128::from(a) - i128::from(b));
        umin(a: int, b: int) -> int [COMMUTATIVE] => a.min(b);
        umax(a: int, b: int) -> int [COMMUTATIVE] => a.max(b);
        imin(a: sint, b: sint) -> sint [COMMUTATIVE] => a.min(b);
        imax(a: sint, b: sint) -> sint [COMMUTATIVE] => a.max(b);

        iand(a: bits, b: bits) -> bits [COMMUTATIVE] => a & b;
        ior(a: bits, b: bits) -> bits [COMMUTATIVE] => a | b;
        ixor(a: bits, b: bits) -> bits [COMMUTATIVE] => a ^ b;
        inot(a: bits) -> bits => !a;
        /// Shifts take their count modulo the width.
        ishl(a: int, count: b32) -> int => a << at.shift(count);
        ushr(a: int, count: b32) -> int => a >> at.shift(count);
        ishr(a: sint, count: b32) -> sint => a >> at.shift(count);
        /// A bit field. `offset` and `count` are taken modulo 32.
        ubfe(a: b32, offset: b32, count: b32) -> b32 => bit_field(a as i64, offset, count, false);
        ibfe(a: s32, offset: b32, count: b32) -> b32 => bit_field(a, offset, count, true);
        bit_select(mask: int, set: int, clear: int) -> int => (mask & set) | (!mask & clear);
        bit_reverse(a: int) -> int => a.reverse_bits() >> (64 - at.ty.bits());
        bit_count(a: int) -> b32 => u64::from(a.count_ones());
        /// The three searches give -1 when there is no such bit.
        find_lsb(a: int) -> b32 => highest_bit(a & a.wrapping_neg());
        ufind_msb(a: int) -> b32 => highest_bit(a);
        /// The highest bit that differs from the sign.
        ifind_msb(a: sint) -> b32 => highest_bit((a ^ (a >> 63)) as u64);

        /// `c` plus the dot product of the bytes of `a` and `b`.
        udot4(a: b32, b: b32, c: b32) -> b32 [COMMUTATIVE] => dot4(a, false, b, false) as u64 + c;
        sdot4(a: b32, b: b32, c: s32) -> s32 [COMMUTATIVE] => dot4(a, true, b, true) as i64 + c;
        sudot4(a: b32, b: b32, c: s32) -> s32 => dot4(a, true, b, false) as i64 + c;
        udot4_sat(a: b32, b: b32, c: b32) -> b32 [COMMUTATIVE]
            => (dot4(a, false, b, false) as u64 + c).min(u32::MAX.into());
        sdot4_sat(a: b32, b: b32, c: s32) -> s32 [COMMUTATIVE]
            => at.saturate(dot4(a, true, b, true) + i128::from(c));
        sudot4_sat(a: b32, b: b32, c: s32) -> s32
            => at.saturate(dot4(a, true, b, false) + i128::from(c));

        ieq(a: bits, b: bits) -> bool [COMMUTATIVE] => a == b;
        ine(a: bits, b: bits) -> bool [COMMUTATIVE] => a != b;
        ult(a: int, b: int) -> bool => a < b;
        uge(a: int, b: int) -> bool => a >= b;
        ilt(a: sint, b: sint) -> bool => a < b;
        ige(a: sint, b: sint) -> bool => a >= b;
        /// Float comparisons are false of a NaN. The unordered ones are their negations.
        feq(a: float, b: float) -> bool [COMMUTATIVE] => a == b;
        fne(a: float, b: float) -> bool [COMMUTATIVE] => a.partial_cmp(&b).is_some() && a != b;
        flt(a: float, b: float) -> bool => a < b;
        fge(a: float, b: float) -> bool => a >= b;
        select(condition: bool, a: bits, b: bits) -> bits => if condition { a } else { b };

        /// There is no subtraction: add the negation.
        fadd(a: float, b: float) -> float [COMMUTATIVE] => a + b;
        fmul(a: float, b: float) -> float [COMMUTATIVE] => a * b;
        /// Always fused.
        ffma(a: float, b: float, c: float) -> float [COMMUTATIVE] => at.fma(a, b, c);
        /// Correctly rounded, and slow. Vulkan's division is a product with `frcp`.
        fdiv(a: float, b: float) -> float => a / b;
        /// Like `fabs`, changes the sign bit and nothing else.
        fneg(a: float_bits) -> float_bits => a ^ at.ty.sign_bit();
        fabs(a: float_bits) -> float_bits => a & !at.ty.sign_bit();
        /// Flushes a denormal, if the mode says so.
        fcanonicalize(a: float) -> float => a;
        /// Of a number and a NaN, the number; -0 is less than +0.
        fmin(a: float, b: float) -> float [COMMUTATIVE] => minimum(a, b);
        fmax(a: float, b: float) -> float [COMMUTATIVE] => maximum(a, b);
        fsat(a: float) -> float => minimum(maximum(a, 0.0), 1.0);
        ffloor(a: float) -> float => a.floor();
        fceil(a: float) -> float => a.ceil();
        ftrunc(a: float) -> float => a.trunc();
        fround_even(a: float) -> float => a.round_ties_even();
        /// Always less than one.
        ffract(a: float) -> float => at.fract(a);
        /// At 16 bits, the exponent must fit 16 bits.
        ldexp(a: float, exponent: s32) -> float => libm::ldexp(a, exponent as i32);
        frexp_mantissa(a: float) -> float => libm::frexp(a).0;
        frexp_exponent(a: float) -> s32 => if a.is_finite() { libm::frexp(a).1.into() } else { 0 };
        /// At 64 bits, the hardware's `frcp`, `frsq` and `fsqrt` are good to only some 23 bits.
        frcp(a: float) -> float [APPROXIMATE] => 1.0 / a;
        frsq(a: float) -> float [APPROXIMATE] => 1.0 / a.sqrt();
        fsqrt(a: float) -> float [APPROXIMATE] => a.sqrt();
        /// This and the next three have no 64-bit form.
        fexp2(a: float) -> float [APPROXIMATE] => libm::exp2(a);
        flog2(a: float) -> float [APPROXIMATE] => libm::log2(a);
        /// The sine of an angle given in whole turns.
        fsin_turns(a: float) -> float [APPROXIMATE] => sine_of_turns(a);
        fcos_turns(a: float) -> float [APPROXIMATE]
            => sine_of_turns(0.25 - (a - a.round_ties_even()).abs());
        /// Narrows 32 bits to 16, rounding as named, whatever the mode.
        f2f16_rte(a: float) -> b16 => at.narrowed(a, from_host);
        f2f16_rtz(a: float) -> b16 => at.narrowed(a, from_host_toward_zero);
    }

    conversions {
        zext(a: int) -> int => a;
        sext(a: sint) -> sint => a;
        trunc(a: int) -> int => a;
        /// The upper half of `a`; the result has half its width.
        high_half(a: int) -> int => a >> at.result.bits();
        /// Joins two halves; the result has twice their width.
        pack(low: int, high: int) -> int => low | high << at.ty.bits();
        /// From 32 or 64 bits.
        u2f(a: int) -> float => at.integer_to_float(a.into());
        i2f(a: sint) -> float => at.integer_to_float(a.into());
        /// To 32 bits, where it saturates and a NaN gives zero, or to 64.
        f2u(a: float) -> int => at.float_to_integer(a, false);
        f2i(a: float) -> int => at.float_to_integer(a, true);
        f2f(a: float) -> float => a;
    }

    others {
        constant() -> bits {Bits};
        /// Any value, and not always the same one.
        undef() -> bits;
        /// A further result of the instruction before it.
        component() -> bits {Part} [STRUCTURE];

        block() -> void {Extent} [STRUCTURE];
        r#if(condition: bool) -> void {Extent} [STRUCTURE];
        r#else() -> void {Target} [STRUCTURE];
        /// Its operands, like those of `exit` and `continue`, may be of any number and types.
        r#loop(initial: bits) -> void {Extent} [STRUCTURE, MANY_OPERANDS];
        parameter() -> bits {Part} [STRUCTURE];
        /// Followed by `unreachable` if nothing exits to it.
        end() -> void {Target} [STRUCTURE];
        result() -> bits {Part} [STRUCTURE];
        exit(value: bits) -> void {Target} [STRUCTURE, TERMINATOR, MANY_OPERANDS];
        r#continue(value: bits) -> void {Target} [STRUCTURE, TERMINATOR, MANY_OPERANDS];
        unreachable() -> void [STRUCTURE, TERMINATOR];

        /// A variable that has no binding.
        deref_var() -> deref {Root};
        /// One buffer, image or sampler of a variable that has a binding.
        deref_resource(index: b32) -> deref {Root};
        deref_member(parent: deref) -> deref {Offset};
        /// An element. The index has 32 or 64 bits, and is signed where addresses are wider.
        deref_index(parent: deref, index: int) -> deref {Array};
        /// What an address points to. It is [generic](crate::generic), or has the 32 bits of shared
        /// or of private memory.
        deref_cast(address: int) -> deref {Pointer};
        /// The address for `deref_cast`. That of a place in a buffer is a global one.
        deref_address(place: deref) -> int;
        /// Whether a place is in one of some spaces. It is unspecified for null.
        deref_mode_is(place: deref) -> bool {Spaces};
        /// How many elements fit between `array` and the end of its buffer.
        deref_array_length(array: deref) -> b32 {Array};
        /// Loads consecutive values. Likewise every other load and store.
        load_deref(place: deref) -> bits {Memory} [READS, MANY_RESULTS];
        store_deref(place: deref, value: bits) -> void {Memory} [WRITES, MANY_OPERANDS];
        deref_atomic(place: deref, value: int) -> int {Atomic} [READS, WRITES, DIVERGENT];
        deref_atomic_swap(place: deref, expected: int, value: int) -> int {Atomic}
            [READS, WRITES, DIVERGENT];
        barrier() -> void {Barrier} [READS, WRITES, CONVERGENT];
        system_value() -> b32 {System};

        /// A vertex's attribute, or a value of one vertex of a fragment's primitive.
        load_input() -> float {Io} [DIVERGENT];
        /// `P0 + i * (P1 - P0) + j * (P2 - P0)`, as two fused steps of 32 bits.
        interpolate(i: b32, j: b32) -> float {Io} [DIVERGENT];
        /// At the top level, at the end of the function, and once for each slot.
        store_output(value: float) -> void {Io} [WRITES];
        /// Where a sample is in its pixel: x and y, from 0 to 1.
        sample_position(sample: b32) -> b32 [MANY_RESULTS];
        /// Makes helpers of the lanes where `condition` holds. A helper goes on, but writes only
        /// private memory, and its outputs are dropped. A quad of helpers alone stops.
        demote(condition: bool) -> void [WRITES];
        is_helper() -> bool [READS, DIVERGENT];
        /// The right lane's value less the left one's, in this lane's row of its quad.
        ddx_fine(value: float) -> float [CONVERGENT, DERIVATIVE];
        ddy_fine(value: float) -> float [CONVERGENT, DERIVATIVE];
        /// Likewise, but in the first row, or for y the first column.
        ddx_coarse(value: float) -> float [CONVERGENT, DERIVATIVE];
        ddy_coarse(value: float) -> float [CONVERGENT, DERIVATIVE];

        /// Samples at the level that coarse derivatives of the coordinates give. The operands of
        /// all image operations are as [`ImageLayout`](crate::ImageLayout) says.
        image_sample(image: deref, sampler: deref, operand: int) -> int {Image}
            [READS, CONVERGENT, DERIVATIVE, MANY_RESULTS, MANY_OPERANDS];
        /// Samples at a given level, or by given gradients.
        image_sample_at(image: deref, sampler: deref, operand: int) -> int {Image}
            [READS, MANY_RESULTS, MANY_OPERANDS];
        /// One channel of the four texels that a linear filter would take from the level nearest to
        /// a given one, or else from the first.
        image_gather(image: deref, sampler: deref, operand: int) -> int {Image}
            [READS, MANY_RESULTS, MANY_OPERANDS];
        /// Likewise, from the level nearest to the one that `image_sample` would read.
        image_gather_auto(image: deref, sampler: deref, operand: int) -> int {Image}
            [READS, CONVERGENT, DERIVATIVE, MANY_RESULTS, MANY_OPERANDS];
        /// The level that `image_sample` would read, and its level of detail before clamping.
        image_lod(image: deref, sampler: deref, operand: int) -> b32 {Image}
            [READS, CONVERGENT, DERIVATIVE, MANY_RESULTS, MANY_OPERANDS];
        /// Out of bounds, it reads a texel whose bytes are zero, and stores and atomics do nothing.
        /// A 64-bit channel is loaded and stored as two components.
        image_load(image: deref, operand: int) -> int {Image} [READS, MANY_RESULTS, MANY_OPERANDS];
        /// The components that it lacks are zero.
        image_store(image: deref, operand: int) -> void {Image} [WRITES, MANY_OPERANDS];
        image_atomic(image: deref, operand: int) -> int {Image}
            [READS, WRITES, DIVERGENT, MANY_OPERANDS];
        image_atomic_swap(image: deref, operand: int) -> int {Image}
            [READS, WRITES, DIVERGENT, MANY_OPERANDS];
        /// A level's size along each axis (two for a cube), and then the number of layers.
        image_size(image: deref, lod: int) -> b32 {Image} [READS, MANY_RESULTS, MANY_OPERANDS];
        image_levels(image: deref) -> b32 {Image} [READS];
        image_samples(image: deref) -> b32 {Image} [READS];

        /// The address that a descriptor has.
        acceleration_structure(resource: deref) -> b64;
        /// Tests a ray against a box or a triangle node. The ray is its extent, its origin, its
        /// direction and the reciprocal of that. A box gives the four children that are hit, the
        /// nearest first, and then -1. A triangle gives t, a denominator, and two weights, to be
        /// divided by that; t is infinite for a miss, and the denominator negative from the back.
        intersect_node(structure: b64, node: b32, ray: b32) -> b32
            [READS, DIVERGENT, MANY_RESULTS, MANY_OPERANDS];
        /// Dwords of each lane's record of the shader binding table.
        load_sbt(index: b32) -> b32 {Table} [READS, DIVERGENT, MANY_RESULTS];
        sbt_address(index: b32) -> b64 {Table};
        /// Runs the shader that each lane's handle names. Two private addresses and a global one
        /// become its system values. Other lanes than before may be active afterwards.
        call(handle: b32, payload: b32, ray: b32, record: b64) -> void [READS, WRITES];
        /// Likewise, but that shader returns in this one's place, and cannot see its variables.
        tail_call(handle: b32, payload: b32, ray: b32, record: b64) -> void [READS, WRITES];
        /// Stops the wave, if there is a handler for that. `number` is a constant.
        trap(number: b32) -> void [WRITES, CONVERGENT];

        /// Through a buffer descriptor, which is the same in all lanes. Each dword out of bounds
        /// reads as zero, and is not written.
        load_buffer(d0: b32, d1: b32, d2: b32, d3: b32, offset: b32) -> int {Memory}
            [READS, MANY_RESULTS];
        store_buffer(d0: b32, d1: b32, d2: b32, d3: b32, offset: b32, value: int) -> void {Memory}
            [WRITES, MANY_OPERANDS];
        buffer_atomic(d0: b32, d1: b32, d2: b32, d3: b32, offset: b32, value: int) -> int {Atomic}
            [READS, WRITES, DIVERGENT];
        buffer_atomic_swap(
            d0: b32, d1: b32, d2: b32, d3: b32, offset: b32, expected: int, value: int
        ) -> int {Atomic} [READS, WRITES, DIVERGENT];
        /// At `base` plus the zero-extended `offset`.
        load_global(base: b64, offset: b32) -> int {Memory} [READS, MANY_RESULTS];
        store_global(base: b64, offset: b32, value: int) -> void {Memory} [WRITES, MANY_OPERANDS];
        global_atomic(base: b64, offset: b32, value: int) -> int {Atomic}
            [READS, WRITES, DIVERGENT];
        global_atomic_swap(base: b64, offset: b32, expected: int, value: int) -> int {Atomic}
            [READS, WRITES, DIVERGENT];
        load_shared(offset: b32) -> int {Memory} [READS, MANY_RESULTS];
        store_shared(offset: b32, value: int) -> void {Memory} [WRITES, MANY_OPERANDS];
        shared_atomic(offset: b32, value: int) -> int {Atomic} [READS, WRITES, DIVERGENT];
        shared_atomic_swap(offset: b32, expected: int, value: int) -> int {Atomic}
            [READS, WRITES, DIVERGENT];
        load_scratch(offset: b32) -> int {Memory} [READS, DIVERGENT, MANY_RESULTS];
        store_scratch(offset: b32, value: int) -> void {Memory} [WRITES, MANY_OPERANDS];
        constant_data_address() -> b64;

        /// Dwords of record `index`, at the sum of the offsets. `scalar` is the same in all lanes.
        load_record(d0: b32, d1: b32, d2: b32, d3: b32, index: b32, offset: b32, scalar: b32)
            -> b32 {Record} [READS, MANY_RESULTS];
        /// Likewise, but converts the first channels of the format to 16 or 32 bits.
        load_typed_buffer(d0: b32, d1: b32, d2: b32, d3: b32, index: b32, offset: b32, scalar: b32)
            -> float {Record} [READS, MANY_RESULTS];
        store_record(
            d0: b32, d1: b32, d2: b32, d3: b32, index: b32, offset: b32, scalar: b32, value: b32
        ) -> void {Record} [WRITES, MANY_OPERANDS];

        /// The image operations, through descriptors that are the same in all lanes. A cube is
        /// sampled at s and t from 1 to 2, and at its face plus eight times its layer.
        texture_sample(operand: int) -> int {Image}
            [READS, CONVERGENT, DERIVATIVE, MANY_RESULTS, MANY_OPERANDS];
        texture_sample_at(operand: int) -> int {Image} [READS, MANY_RESULTS, MANY_OPERANDS];
        texture_gather(operand: int) -> int {Image} [READS, MANY_RESULTS, MANY_OPERANDS];
        texture_gather_auto(operand: int) -> int {Image}
            [READS, CONVERGENT, DERIVATIVE, MANY_RESULTS, MANY_OPERANDS];
        texture_lod(operand: int) -> b32 {Image}
            [READS, CONVERGENT, DERIVATIVE, MANY_RESULTS, MANY_OPERANDS];
        texture_load(operand: int) -> int {Image} [READS, MANY_RESULTS, MANY_OPERANDS];
        texture_store(operand: int) -> void {Image} [WRITES, MANY_OPERANDS];
        texture_atomic(operand: int) -> int {Image} [READS, WRITES, DIVERGENT, MANY_OPERANDS];
        texture_atomic_swap(operand: int) -> int {Image} [READS, WRITES, DIVERGENT, MANY_OPERANDS];
        /// `intersect_node`, after a descriptor, and with two dwords that point to the node.
        texture_intersect(operand: b32) -> b32 [READS, DIVERGENT, MANY_RESULTS, MANY_OPERANDS];
        /// The face of a cube that a direction points at, as a float.
        cube_face(x: b32, y: b32, z: b32) -> b32;
        /// The direction along that face's axes.
        cube_s(x: b32, y: b32, z: b32) -> b32;
        cube_t(x: b32, y: b32, z: b32) -> b32;
        /// Twice the component that is largest in magnitude.
        cube_major(x: b32, y: b32, z: b32) -> b32;

        /// In the first three lanes of each quad: P0, P1 - P0 and P2 - P0, or where the driver
        /// asks for it P0, P1 and P2. Only the next two read it, and only where quads are whole.
        load_parameter(primitive_mask: b32) -> b32 {Parameter} [DIVERGENT];
        /// A 16-bit result blends the parameter's low halves.
        interpolate_parameter(parameter: b32, i: b32, j: b32) -> float [DIVERGENT];
        /// What one lane of the quad loaded. `lane` is a constant.
        parameter_vertex(parameter: b32, lane: b32) -> b32 [DIVERGENT];
        /// The channels that are not in the mask are `undef`.
        export(x: b32, y: b32, z: b32, w: b32) -> void {Export} [WRITES];
        /// Four channels of each source, to the target and the one after it. The first target
        /// gets both sources of each even lane, in that lane and the next; the second likewise
        /// gets those of each odd lane.
        export_dual_source(channel: b32) -> void {Export} [WRITES, MANY_OPERANDS];
        /// Both operands are the same in all lanes, and `message` is a constant.
        send_message(message: b32, payload: b32) -> void [WRITES, CONVERGENT];
        /// Two floats as normalised 16-bit numbers, or two integers saturated to 16 bits.
        pack_unorm16(low: b32, high: b32) -> b32;
        pack_snorm16(low: b32, high: b32) -> b32;
        pack_uint16(low: b32, high: b32) -> b32;
        pack_sint16(low: b32, high: b32) -> b32;

        /// Its operand, of which nothing may be assumed.
        opaque(value: b32) -> b32;
        /// Every dword of an argument.
        load_scalar_arg() -> b32 {Argument} [READS, UNIFORM, MANY_RESULTS];
        load_vector_arg() -> b32 {Argument} [READS, DIVERGENT, MANY_RESULTS];
        /// Overwrites an argument with the first active lane's values, for later loads and for
        /// whatever runs next. Only at the top level of the function.
        store_scalar_arg(value: b32) -> void {Argument} [WRITES, CONVERGENT, MANY_OPERANDS];
        store_vector_arg(value: b32) -> void {Argument} [WRITES, MANY_OPERANDS];

        /// The wave goes on at `address`, with the arguments as they now are. Every lane is active.
        jump(address: b64) -> void [WRITES, CONVERGENT];

        lane_index() -> b32 [DIVERGENT];
        /// True in the first `count` lanes. Only seven bits of it count: they are the same in all
        /// lanes, and at most the subgroup's size.
        lanes_below(count: b32) -> bool [DIVERGENT];
        /// How many bits of a lane mask lie below this lane's.
        count_below_lane(mask: int) -> b32 [DIVERGENT];
        /// This lane's bit of a lane mask that is the same in all lanes.
        inverse_ballot(mask: int) -> bool [DIVERGENT];
        /// The mask of the active lanes in which `condition` holds.
        ballot(condition: bool) -> int [CONVERGENT, UNIFORM];
        vote_any(condition: bool) -> bool [CONVERGENT, UNIFORM];
        vote_all(condition: bool) -> bool [CONVERGENT, UNIFORM];
        /// True in the first active lane.
        elect() -> bool [CONVERGENT, DIVERGENT];
        read_first_lane(value: bits) -> bits [CONVERGENT, UNIFORM];
        /// `lane` is the same in all lanes. Reading an inactive lane gives an unspecified value.
        read_lane(value: bits, lane: b32) -> bits [CONVERGENT, UNIFORM];
        shuffle(value: bits, lane: b32) -> bits [CONVERGENT];
        /// Reads the lane whose index is this lane's xor `mask`.
        shuffle_xor(value: bits, mask: b32) -> bits [CONVERGENT];
        /// Reads one lane of this lane's group of four.
        quad_broadcast(value: bits, lane: b32) -> bits [CONVERGENT];
        /// Combines the active lanes of each cluster as a balanced tree, neighbours first, with
        /// the identity in the inactive ones.
        reduce(value: bits) -> bits {Reduction} [CONVERGENT];
        /// Combines the active lanes up to this one. Within each 16 lanes, every lane takes in
        /// the running value 1, 2, 4 and then 8 lanes below it; then the upper 16 of each 32 take
        /// in the total of the lower, and the upper 32 likewise.
        inclusive_scan(value: bits) -> bits {Reduction} [CONVERGENT, DIVERGENT];
        /// An inclusive scan of the values moved up by one lane.
        exclusive_scan(value: bits) -> bits {Reduction} [CONVERGENT, DIVERGENT];
    }
}
