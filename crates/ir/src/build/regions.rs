//! Building control flow. Regions are appended just as asked, in either mode.

use smallvec::SmallVec;

use crate::{Attribute, Builder, Facts, Hint, Op, Region, Type, Value, Values};

#[derive(Debug)]
pub(super) struct OpenRegion {
    region: Region,
    /// The instruction that opened the current arm: the region's own, or its `else`.
    arm: Value,
    /// Its operands give the types of the region's results.
    first_exit: Option<Value>,
    /// What holds of each result, by every exit so far.
    facts: SmallVec<[Facts; 2]>,
}

impl Builder {
    /// False from a terminator to the next `else` or `end`, when nothing else may be built.
    pub fn is_reachable(&self) -> bool {
        self.reachable
    }

    /// Passes recurse as deep as regions nest, so readers refuse more than this.
    pub const MAX_NESTING: usize = 400;

    /// How many regions are open.
    pub fn nesting(&self) -> usize {
        self.open.len()
    }

    /// The innermost open region.
    pub fn current_region(&self) -> Region {
        self.innermost().region
    }

    fn innermost(&self) -> &OpenRegion {
        self.open.last().expect("the function's block is open")
    }

    pub fn begin_block(&mut self) -> Region {
        self.begin(Op::block, &[], Hint::None)
    }

    pub fn begin_if(&mut self, condition: Value, hint: Hint) -> Region {
        self.begin(Op::r#if, &[condition], hint)
    }

    /// Gives the loop and its parameters.
    pub fn begin_loop(&mut self, initial: &[Value], hint: Hint) -> (Region, Values) {
        let region = self.begin(Op::r#loop, initial, hint);
        (region, self.append_parts(Op::parameter, region.0, region.0))
    }

    fn begin(&mut self, op: Op, operands: &[Value], hint: Hint) -> Region {
        debug_assert!(self.reachable, "nothing follows a terminator");
        let unknown = Region::FUNCTION.0;
        let extent = Attribute::Extent { otherwise: unknown, end: unknown, hint };
        let region = Region(self.append(op, Type::Void, operands, extent));
        self.open.push(OpenRegion {
            region,
            arm: region.0,
            first_exit: None,
            facts: SmallVec::new(),
        });
        self.simplifier.enter_arm();
        region
    }

    /// Starts the second arm of the innermost region, an `if` whose first arm is terminated.
    pub fn begin_else(&mut self) {
        debug_assert!(!self.reachable, "an arm ends with a terminator");
        let target = Attribute::Target(self.current_region());
        let arm = self.append(Op::r#else, Type::Void, &[], target);
        self.open.last_mut().expect("an if is open").arm = arm;
        self.simplifier.leave_arm();
        self.simplifier.enter_arm();
        self.reachable = true;
    }

    /// Closes the innermost region, whose last arm is terminated, and gives its results. If
    /// nothing exits to it there are none, and the enclosing arm is terminated too.
    pub fn end(&mut self) -> Values {
        debug_assert!(!self.reachable, "an arm ends with a terminator");
        let OpenRegion { region, arm, first_exit, facts } =
            self.open.pop().expect("a region is open");
        self.simplifier.leave_arm();
        let end = self.append(Op::end, Type::Void, &[], Attribute::Target(region));
        let otherwise = if arm == region.0 { end } else { arm };
        let hint = self.hint(region);
        self.function.instructions[region.0.index()].attribute =
            Attribute::Extent { otherwise, end, hint };
        self.reachable = true;
        match first_exit {
            Some(exit) => {
                let results = self.append_parts(Op::result, end, exit);
                results.clone().zip(facts).for_each(|(result, facts)| self.assume(result, facts));
                return results;
            }
            None if region != Region::FUNCTION => self.unreachable(),
            None => {}
        }
        Values::default()
    }

    /// Appends a value of `owner` for each operand of `model`, of the same type.
    fn append_parts(&mut self, op: Op, owner: Value, model: Value) -> Values {
        let count = self.operands(model).len();
        for index in 0..count {
            let ty = self.type_of(self.operands(model)[index]);
            self.append(op, ty, &[], Attribute::Part { owner, index: index as u32 });
        }
        Values::new(owner.plus(1), count)
    }

    /// Goes to the end of an open region.
    pub fn exit(&mut self, region: Region, results: &[Value]) {
        let exit = self.terminate(Op::exit, results, Attribute::Target(region));
        let depth = self.open.binary_search_by_key(&region, |open| open.region);
        let open = &mut self.open[depth.expect("an exit names an open region")];
        open.first_exit.get_or_insert(exit);
        open.facts.resize(results.len(), Facts::exactly(0));
        for (facts, &result) in open.facts.iter_mut().zip(results) {
            *facts = facts.or(self.function.facts(result));
        }
    }

    /// Goes to the start of an open loop.
    pub fn continue_loop(&mut self, region: Region, parameters: &[Value]) {
        self.terminate(Op::r#continue, parameters, Attribute::Target(region));
    }

    pub fn unreachable(&mut self) {
        self.terminate(Op::unreachable, &[], Attribute::None);
    }

    fn terminate(&mut self, op: Op, operands: &[Value], attribute: Attribute) -> Value {
        debug_assert!(self.reachable, "nothing follows a terminator");
        self.reachable = false;
        self.append(op, Type::Void, operands, attribute)
    }

    /// A whole `if`. Each arm gives the region's results, unless it terminates itself.
    pub fn if_else<R: IntoIterator<Item = Value>>(
        &mut self,
        condition: Value,
        then: impl FnOnce(&mut Self) -> R,
        otherwise: impl FnOnce(&mut Self) -> R,
    ) -> Values {
        self.begin_if(condition, Hint::None);
        self.arm(then);
        self.begin_else();
        self.arm(otherwise);
        self.end()
    }

    /// A whole `if` with nothing in its second arm.
    pub fn if_then(&mut self, condition: Value, then: impl FnOnce(&mut Self)) {
        let then = |builder: &mut Self| {
            then(builder);
            []
        };
        self.if_else(condition, then, |_| []);
    }

    fn arm<R: IntoIterator<Item = Value>>(&mut self, body: impl FnOnce(&mut Self) -> R) {
        let results: SmallVec<[Value; 4]> = body(self).into_iter().collect();
        if self.reachable {
            self.exit(self.current_region(), &results);
        }
    }
}
