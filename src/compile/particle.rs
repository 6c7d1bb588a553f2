//! `p`, `emit`, and what hooks return. What `p` has is in [`Member`], and what each hook may do in
//! [`Hook`]; the rules for values mirror those in `script::raw`.

use super::outside::{Route, TableKey};
use super::tracer::{Traced, Tracer};
use super::value::Value;
use crate::effect::{EmitterSpec, Hook, Spread};
use crate::error::unknown_attribute;
use crate::kernel::{Compare, Kind, Type, Unary, Var};
use crate::library::Shape;
use crate::particles::{Attribute, AttributeId, AttributeType, Column, Member};
use crate::sim::{EmitSite, formulas, jumps};

/// A value or range for an attribute, as the words of its two ends.
type Range = (Spread, [Vec<Var>; 2]);

impl<'a> Tracer<'a> {
    pub fn run_hook(&mut self) -> Traced<()> {
        let (hook, level) = (self.context.hook, self.context.level);
        match hook {
            Hook::Pixel => return self.run_pixel(),
            Hook::Radius => return self.run_radius(),
            _ => {}
        }
        let subject =
            if hook == Hook::Ease { Value::Single(formulas::progress(&mut self.b)) } else { Value::Particle };
        let dt = (hook == Hook::Process).then(|| self.b.load(Column::REST));
        let dt = dt.map_or(Value::Nil, |dt| self.plain_number(dt));
        let function = self.read(Route::Hook)?;
        let results = self.call(function, vec![subject, dt])?;
        let result = self.first(results);
        self.each_case(result, &mut |this, result| match (hook, &result) {
            (Hook::Process | Hook::Complete | Hook::Each, _) => Ok(()),
            (Hook::Ease, _) => match result.as_number() {
                Some(eased) => this.store([Column::EASED[level]], &[eased]),
                None => this.raise("ease does not return a number"),
            },
            (_, Value::Nil) => Ok(()),
            (_, &Value::Bool(mask)) => this.raise_where(mask, "it returns true"),
            (Hook::Select, _) => {
                this.kind(this.spec(), result).and_then(|kind| this.store([Column::CHOICE], &[kind]))
            }
            (Hook::Values(emitter), _) => {
                let (index, one) = (this.b.constant(emitter as f64), this.b.constant(1.0));
                this.report_births(&this.specs[emitter], [index, one], result, true)
            }
            _ => this.each_known_table(result, &mut |this, table| this.apply_fields(&table)),
        })
    }

    pub fn store(&mut self, columns: impl IntoIterator<Item = Column>, words: &[Var]) -> Traced<()> {
        self.b.store_all(columns, words, self.active);
        Ok(())
    }

    pub fn load(&mut self, ty: AttributeType, columns: impl IntoIterator<Item = Column>) -> Value {
        let mut parts = self.b.load_all(columns);
        if ty == AttributeType::Bool {
            parts[0] = self.b.nonzero(parts[0]);
        }
        self.narrow(Value::plain(ty, &parts))
    }

    fn attribute(&mut self, spec: &'a EmitterSpec, name: &str) -> Traced<&'a Attribute> {
        match spec.schema.find(name) {
            Some(attribute) => Ok(attribute),
            // No interpreter follows to word the error.
            None if self.is_pixel() => {
                let known = spec.schema.visible().map(|attribute| attribute.name.as_str());
                self.refuse(unknown_attribute(name, known.chain(Member::names())))
            }
            None => self.raise(&format!("'{name}' is not an attribute that can be used here")),
        }
    }

    pub fn particle_field(&mut self, name: &str) -> Traced<Value> {
        let Some(member) = Member::find(name, &self.spec().schema) else {
            let slot = self.attribute(self.spec(), name)?.slot;
            return Ok(self.load(slot.ty, slot.value()));
        };
        Ok(match member {
            Member::Stored(ty, first) => self.load(ty, (first.0..).map(Column).take(ty.width())),
            Member::Age if self.is_pixel() => Value::Single(formulas::shown_timing(&mut self.b)[0]),
            Member::Progress if self.is_pixel() => Value::Single(formulas::shown_timing(&mut self.b)[1]),
            Member::Age => Value::Single(formulas::age(&mut self.b)),
            Member::Progress => Value::Single(formulas::progress(&mut self.b)),
            Member::Id => {
                let [low, high] = Column::ID.map(|column| self.b.load(column));
                Value::Number(self.b.join(low, high))
            }
            // As wide as an id, since an index of a million times an angle is past an f32's precision.
            Member::Index => {
                let index = self.b.load(Column::INDEX);
                Value::Number(self.b.widen(index))
            }
            Member::Kind if self.context.hook.knows_kind() => {
                let own = self.b.input(formulas::KIND, Type::Real);
                self.kind_name(self.spec(), own)
            }
            Member::Kind => Value::Nil,
            Member::Previous if self.observer.needs().previous => {
                self.load(AttributeType::Vector, Column::PREVIOUS)
            }
            Member::Previous => {
                return self.refuse("it reads p.previous, which the script does not spell out");
            }
            Member::From | Member::To => Value::Leg { target: member == Member::To },
            Member::Method | Member::YieldingMethod => Value::Builtin(format!("p:{name}").into()),
        })
    }

    /// `own` counts from 0.
    pub fn kind_name(&mut self, spec: &EmitterSpec, own: Var) -> Value {
        let (kinds, mut others) = (&spec.kinds, Var::ALWAYS);
        let arms = kinds.iter().enumerate().map(|(at, kind)| {
            let is = if at + 1 == kinds.len() { Var::ALWAYS } else { self.b.equals(own, at as f64) };
            let mask = self.b.and(others, is);
            others = self.b.and_not(others, is);
            (mask, Value::Text(kind.name.as_str().into()))
        });
        let arms: Vec<_> = arms.collect();
        let name = self.join(arms);
        self.narrow(name)
    }

    pub fn leg_field(&mut self, name: &str, target: bool) -> Traced<Value> {
        let slot = self.attribute(self.spec(), name)?.slot;
        match target {
            true => {
                let aim = self.b.load(slot.aim());
                let aimed = self.b.nonzero(aim);
                self.either(aimed, |this| Ok(this.load(slot.ty, slot.target())), |_| Ok(Value::Nil))
            }
            false if self.context.hook.starts_leg() => Ok(self.load(slot.ty, slot.value())),
            false if self.observer.needs().start_of(name) => Ok(self.load(slot.ty, slot.start())),
            false => self.refuse(format!("it reads p.from.{name}, which the script does not spell out")),
        }
    }

    fn check_writable(&mut self) -> Traced<()> {
        self.context.hook.why_read_only().map_or(Ok(()), |reason| self.raise_where(Var::ALWAYS, reason))
    }

    /// The words that a value, which is not a choice, gives the attribute.
    fn words(&mut self, attribute: &Attribute, value: &Value) -> Traced<Vec<Var>> {
        match (attribute.slot.ty, value, value.as_number()) {
            (AttributeType::Number, _, Some(number)) => {
                if attribute.id == AttributeId::LIFETIME {
                    let ordered = self.b.compare(Compare::Equal, number, number);
                    let nan = self.b.not(ordered);
                    self.raise_where(nan, "a lifetime is NaN")?;
                }
                Ok(vec![number])
            }
            (AttributeType::Vector, Value::Vector(_), _)
            | (AttributeType::Rotation, Value::Rotation(_), _) => Ok(value.parts().to_vec()),
            (AttributeType::Bool, &Value::Bool(mask), _) => Ok(vec![self.b.flag(mask)]),
            (_, _, Some(number)) if attribute.id == AttributeId::SCALE => Ok(vec![number; 3]),
            _ if value.is_text() && attribute.accepts_hex() => {
                self.hex(value).map(|color| color.parts().to_vec())
            }
            (_, Value::Other, _) => self.refuse("it stores something that the compiler cannot follow"),
            _ => self.raise(&format!("'{}' is given a value of the wrong type", attribute.name)),
        }
    }

    pub fn assign_attribute(&mut self, name: &str, value: Value) -> Traced<()> {
        let attribute = self.attribute(self.spec(), name)?;
        self.check_writable()?;
        self.each_case(value, &mut |this, value| {
            this.words(attribute, &value).and_then(|words| this.store(attribute.slot.value(), &words))
        })
    }

    /// Does `work` with each value or range that a table's field may hold, except nil.
    fn each_range(
        &mut self,
        spec: &'a EmitterSpec,
        key: &TableKey,
        field: Value,
        work: &mut dyn FnMut(&mut Self, &'a Attribute, Range) -> Traced<()>,
    ) -> Traced<()> {
        self.each_case(field, &mut |this, field| {
            let attribute = match (key, &field) {
                (_, Value::Nil) => return Ok(()),
                (TableKey::Text(name), _) => this.attribute(spec, name)?,
                _ => return this.raise("a table of attributes has a field with no name"),
            };
            if !field.is_table() {
                let words = this.words(attribute, &field)?;
                return work(this, attribute, (Spread::Fixed, [words.clone(), words]));
            }
            this.each_known_table(field, &mut |this, pair| {
                let ends = [1.0, 2.0].map(TableKey::number);
                if this.keys(&pair)?.iter().any(|key| !ends.contains(key)) {
                    return this.refuse("a range is not a plain pair");
                }
                let (low, high) = (this.raw_field(&pair, &ends[0])?, this.raw_field(&pair, &ends[1])?);
                this.each_case(low, &mut |this, low| {
                    this.each_case(high.clone(), &mut |this, high| {
                        let vectors = matches!((&low, &high), (Value::Vector(_), Value::Vector(_)));
                        let spread = if vectors && attribute.id != AttributeId::COLOR {
                            Spread::ByComponent
                        } else {
                            Spread::AlongLine
                        };
                        let words = [this.words(attribute, &low)?, this.words(attribute, &high)?];
                        if attribute.id == AttributeId::LIFETIME {
                            this.check_lifetime_range(words[0][0], words[1][0])?;
                        }
                        work(this, attribute, (spread, words))
                    })
                })
            })
        })
    }

    /// An end that is the same for all particles is an f64 here, and may yet be infinite as an f32.
    fn check_lifetime_range(&mut self, low: Var, high: Var) -> Traced<()> {
        let [least, most] = [-1e38, 1e38].map(|bound| self.b.constant(bound));
        [(least, low), (low, most), (least, high), (high, most)].into_iter().try_for_each(
            |(lesser, greater)| {
                let within = self.b.compare(Compare::Less, lesser, greater);
                let beyond = self.b.not(within);
                self.raise_where(beyond, "a range of lifetimes is not finite")
            },
        )
    }

    /// Applies the table that `init` or `target` returned.
    fn apply_fields(&mut self, table: &Value) -> Traced<()> {
        for key in self.keys(table)? {
            let field = self.raw_field(table, &key)?;
            self.each_range(self.spec(), &key, field, &mut |this, attribute, (spread, [low, high])| {
                let value = formulas::draw_range(&mut this.b, attribute, spread, [&low, &high], this.stream);
                formulas::apply_field(
                    &mut this.b,
                    this.context.hook,
                    this.context.level,
                    attribute.slot,
                    &value,
                    this.active,
                );
                Ok(())
            })?;
        }
        Ok(())
    }

    /// A kind, its name or its index, as an index from 1.
    fn kind(&mut self, spec: &EmitterSpec, kind: Value) -> Traced<Var> {
        let index = self.case(kind, &mut |this, kind| match (&kind, kind.as_number()) {
            (_, Some(index)) => {
                let count = this.b.constant(spec.kinds.len() as f64);
                let (inside, _) = this.within(index, count);
                let outside = this.b.not(inside);
                this.raise_where(outside, "there is no kind of that index").map(|()| Value::Number(index))
            }
            (Value::Text(name), _) => match spec.kinds.iter().position(|kind| kind.name == **name) {
                Some(at) => Ok(Value::Number(this.b.constant(at as f64 + 1.0))),
                None => this.raise(&format!("there is no kind '{name}'")),
            },
            (Value::Gathered { kind: Kind::Text, .. }, _) => {
                this.spell_out(&kind).and_then(|names| this.kind(spec, names)).map(Value::Number)
            }
            _ if kind.is_table() => {
                let name = this.raw_field(&kind, &TableKey::Text("name".into()))?;
                this.case(name, &mut |this, name| match name {
                    _ if name.is_text() || matches!(name, Value::Other) => {
                        this.kind(spec, name).map(Value::Number)
                    }
                    _ => this.raise("something that should be a kind is not"),
                })
            }
            (Value::BuiltText | Value::Other, _) => {
                this.refuse("it names a kind in a way that the compiler cannot follow")
            }
            _ => this.raise("something that should be a kind is not"),
        })?;
        Ok(index.parts()[0])
    }

    pub fn kill(&mut self) -> Traced<()> {
        self.check_writable()?;
        let (one, zero) = (self.b.constant(1.0), self.b.constant(0.0));
        let undoes_restart = self.context.hook.can_restart();
        self.store(
            [Column::KILLED].into_iter().chain(undoes_restart.then_some(Column::RESTARTED)),
            &[one, zero],
        )
    }

    pub fn restart(&mut self, lifetime: Value) -> Traced<()> {
        self.raise_where(
            Var::truth(!self.context.hook.can_restart()),
            "p:restart() works only in complete or each",
        )?;
        self.each_case(lifetime, &mut |this, lifetime| {
            if let Value::Nil = lifetime { Ok(()) } else { this.assign_attribute("lifetime", lifetime) }
        })?;
        let one = self.b.constant(1.0);
        self.store([Column::RESTARTED], &[one])
    }

    pub fn teleport(&mut self, position: Value) -> Traced<()> {
        self.check_writable()?;
        let position = self.shaped(position, Shape::Vector)?;
        jumps::teleport(&mut self.b, self.context.hook, &position, self.active);
        Ok(())
    }

    pub fn emit(&mut self, index: Var, layout: usize, count: Value, values: Value) -> Traced<()> {
        let count = self.strict_number(count)?;
        let (zero, infinity) = (self.b.constant(0.0), self.b.constant(f64::INFINITY));
        let (positive, finite) = (
            self.b.compare(Compare::LessOrEqual, zero, count),
            self.b.compare(Compare::Less, count, infinity),
        );
        let sound = self.b.and(positive, finite);
        let unsound = self.b.not(sound);
        self.raise_where(unsound, "a count is negative or not finite")?;
        let count = self.b.unary(Unary::Floor, count);
        self.each_case(values, &mut |this, values| {
            this.report_births(&this.specs[layout], [index, count], values, false)
        })
    }

    fn report_births(
        &mut self,
        spec: &'a EmitterSpec,
        [emitter, count]: [Var; 2],
        values: Value,
        spawned: bool,
    ) -> Traced<()> {
        let report = |this: &mut Self, table: Option<Value>| {
            let (mut words, mut fields) = (vec![emitter, count, this.b.constant(0.0)], Vec::new());
            for key in table.as_ref().map(|table| this.keys(table)).transpose()?.unwrap_or_default() {
                let field = this.raw_field(table.as_ref().unwrap_or(&Value::Nil), &key)?;
                if key == TableKey::Text("kind".into()) {
                    let zero = Value::Number(words[2]);
                    let index = |this: &mut Self, kind| {
                        if let Value::Nil = kind {
                            Ok(zero.clone())
                        } else {
                            this.kind(spec, kind).map(Value::Number)
                        }
                    };
                    words[2] = this.case(field, &mut { index })?.parts()[0];
                    continue;
                }
                this.each_range(spec, &key, field, &mut |this, attribute, (spread, [low, high])| {
                    fields.push((attribute.id, spread));
                    words.push(this.b.flag(this.active));
                    words.extend(low.into_iter().chain(high.into_iter().filter(|_| spread != Spread::Fixed)));
                    Ok(())
                })?;
            }
            this.b.report(this.active, this.emits.len() as u32, &words);
            this.emits.push(EmitSite { fields, spawned });
            Ok(())
        };
        if let Value::Nil = values {
            report(self, None)
        } else {
            self.each_known_table(values, &mut |this, table| report(this, Some(table)))
        }
    }
}
