//! Queries of particles: `near`, `nearest`, `get`, `all` and the totals, and the particles that they find.
//! The rules for arguments mirror those in `script::api::queries`.

use super::carry::Precision;
use super::outside::Route;
use super::tracer::{CALL_COST, Storage, Traced, Tracer};
use super::value::{Owner, Sought, Value};
use crate::kernel::{Binary, Compare, Convert, Function, Integer, Query, Type, Unary, Var};
use crate::library::Shape;
use crate::math::offset;
use crate::neighbours::{Fact, Field, NO_ROW, Part, Total};
use crate::particles::{AttributeId, AttributeType, Column};
use crate::sim::readings::{self, LegReading, Reading};
use crate::syntax::{Block, Local};

/// What the interpreter takes to find one neighbour.
const NEIGHBOUR_COST: usize = 6 * CALL_COST;

impl Tracer<'_> {
    fn request(&mut self, of: Owner, part: Part) -> usize {
        self.look(Route::Particles(of.read, part)).resource
    }

    fn fact(&mut self, of: Owner, at: u32) -> Var {
        let (facts, at) = (self.request(of, Part::Facts), self.b.bits(at));
        self.b.fetch(facts, at)
    }

    fn word(&mut self, of: Owner, field: Field, row: Var) -> Var {
        let words = self.request(of, Part::Field(field));
        self.b.fetch(words, row)
    }

    fn seen_value(&mut self, of: Owner, ty: AttributeType, first: Field, row: Var) -> Value {
        let part = |at| {
            let word = self.word(of, first.component(at), row);
            let number = self.b.convert(Convert::FromBits, word);
            if ty == AttributeType::Bool { self.b.nonzero(number) } else { number }
        };
        Value::plain(ty, &(0..ty.width()).map(part).collect::<Vec<_>>())
    }

    fn seen_position(&mut self, of: Owner, row: Var) -> Vec<Var> {
        let position = Field::Column(AttributeId::POSITION.slot().first());
        self.seen_value(of, AttributeType::Vector, position, row).parts().to_vec()
    }

    /// The emitter of `p` or of a particle that a query found, and the halves of its id.
    fn identity(&mut self, particle: &Value) -> Option<(Owner, [Var; 2])> {
        match *particle {
            Value::Particle => Some((
                Owner { read: None, layout: self.context.layout },
                Column::ID.map(|half| self.b.load(half)),
            )),
            Value::Neighbour { of, row, leg: None } => {
                Some((of, Column::ID.map(|half| self.word(of, Field::Column(half), row))))
            }
            _ => None,
        }
    }

    /// Where two particles, of which a query found at least one, are the same.
    pub fn same_particle(&mut self, left: &Value, right: &Value) -> Option<Var> {
        if !matches!(left, Value::Neighbour { .. }) && !matches!(right, Value::Neighbour { .. }) {
            return None;
        }
        let ((ours, a), (theirs, b)) = self.identity(left).zip(self.identity(right))?;
        let emitters = [ours, theirs].map(|of| self.fact(of, Fact::Emitter as u32));
        Some([[a[0], b[0]], [a[1], b[1]], emitters].into_iter().fold(Var::ALWAYS, |all, [a, b]| {
            let equal = self.b.compare(Compare::Equal, a, b);
            self.b.and(all, equal)
        }))
    }

    pub fn neighbour_field(&mut self, of: Owner, row: Var, leg: Option<bool>, name: &str) -> Traced<Value> {
        let (spec, needs) = (&self.specs[of.layout], self.observer.needs());
        self.interpreted_cost += 2 * CALL_COST;
        if let Some(target) = leg {
            let LegReading { ty, first, aim } = match readings::leg_field(spec, &needs, name, target) {
                Ok(reading) => reading,
                Err(fault) => return self.raise(fault.message()),
            };
            let aimed =
                aim.map_or(Var::ALWAYS, |aim| self.seen_value(of, AttributeType::Bool, aim, row).parts()[0]);
            return self.either(aimed, |this| Ok(this.seen_value(of, ty, first, row)), |_| Ok(Value::Nil));
        }
        let number =
            |this: &mut Self, field| this.seen_value(of, AttributeType::Number, field, row).parts()[0];
        Ok(match readings::field(spec, &needs, name) {
            Ok(Reading::Value(ty, first)) => self.seen_value(of, ty, first, row),
            Ok(Reading::Index) => {
                let index = number(self, Field::Column(Column::INDEX));
                Value::Number(self.b.widen(index))
            }
            Ok(Reading::Id) => {
                let [low, high] = Column::ID.map(|half| self.word(of, Field::Column(half), row));
                Value::Number(self.b.join(low, high))
            }
            Ok(Reading::Kind) => {
                let kind = number(self, Field::Kind);
                self.kind_name(spec, kind)
            }
            Ok(Reading::Leg { target }) => Value::Neighbour { of, row, leg: Some(target) },
            Ok(Reading::Query) => Value::Builtin(format!("p:{name}").into()),
            Err(fault) => return self.raise(fault.message()),
        })
    }

    /// The method of that name, if it is a query.
    pub fn query_method(&mut self, name: &str, args: &[Value]) -> Traced<Option<Vec<Value>>> {
        let arg = |at: usize| args.get(at).cloned().unwrap_or(Value::Nil);
        let results = match (name.split_once(':'), arg(0)) {
            (Some(("p", method @ ("near" | "nearest"))), particle) => {
                let Some((of, id)) = self.identity(&particle) else { return Ok(None) };
                let centre = match particle {
                    Value::Neighbour { row, .. } => self.seen_position(of, row),
                    _ => self.particle_field("position")?.parts().to_vec(),
                };
                self.search(of, method, &centre, arg(1), id)?
            }
            (Some(("p", "get")), particle) if let Some((of, _)) = self.identity(&particle) => {
                vec![self.get_particle(of, arg(1))?]
            }
            (Some(("emitter", method)), Value::Emitter { read, layout, .. }) => {
                let of = Owner { read: Some(read), layout };
                match method {
                    "near" | "nearest" => {
                        let (centre, nobody) = (self.shaped(arg(1), Shape::Vector)?, self.b.bits(0));
                        self.search(of, method, &centre, arg(2), [nobody; 2])?
                    }
                    "get" => vec![self.get_particle(of, arg(1))?],
                    "all" => vec![Value::Search { of, sought: Sought::All }],
                    _ if let Some(&(_, total)) = Total::NAMED.iter().find(|(known, _)| *known == method) => {
                        vec![self.total(of, total, arg(1))?]
                    }
                    _ => return Ok(None),
                }
            }
            _ => return Ok(None),
        };
        Ok(Some(results))
    }

    fn search(
        &mut self,
        of: Owner,
        method: &str,
        centre: &[Var],
        radius: Value,
        except: [Var; 2],
    ) -> Traced<Vec<Value>> {
        let radius = self.case(radius, &mut |this, radius| match radius {
            Value::Nil if method == "nearest" => Ok(this.constant(f64::INFINITY)),
            _ => Ok(radius),
        })?;
        // Rounded down, so that no distance is more than the radius that was given.
        let radius = self.strict_number(radius)?;
        let radius = match self.b.is_uniform(radius) || self.b.type_of(radius) == Type::Wide {
            true => self.b.unary(Unary::SingleBelow, radius),
            false => radius,
        };
        let [x, y, z, radius] = [centre[0], centre[1], centre[2], radius].map(|part| self.b.single(part));
        let probe = [x, y, z, radius, except[0], except[1]];
        if method == "near" {
            return Ok(vec![Value::Search { of, sought: Sought::Near(probe) }]);
        }
        let points = self.request(of, Part::Points);
        let row = self.b.query(points, Query::Nearest, self.active, &probe)[0];
        let (missing, found) = self.presence(row);
        let found_one = self.branch(found, |this| Ok(this.neighbour(of, row, [x, y, z])))?;
        let arms = found_one.map(|values| (found, values)).into_iter().chain([(missing, vec![Value::Nil])]);
        self.survivors(arms.collect())
    }

    /// Where there is no such row, and where there is.
    fn presence(&mut self, row: Var) -> (Var, Var) {
        let none = self.b.bits(NO_ROW);
        let missing = self.b.compare(Compare::Equal, row, none);
        (missing, self.b.not(missing))
    }

    /// A particle, the way to it from `centre`, and how far that is.
    fn neighbour(&mut self, of: Owner, row: Var, centre: [Var; 3]) -> Vec<Value> {
        let position = self.seen_position(of, row);
        let mut offset = [0, 1, 2].map(|axis| self.b.subtract(position[axis], centre[axis]));
        let [[a, b, c], [d, e, f]] = [Fact::Wrap as u32, Fact::InverseWrap as u32].map(|first| {
            [0, 1, 2].map(|axis| {
                let word = self.fact(of, first + axis);
                self.b.convert(Convert::FromBits, word)
            })
        });
        let [x, y, z] = offset;
        let shortest = self.b.trace([x, y, z, a, b, c, d, e, f], |[x, y, z, a, b, c, d, e, f]| {
            offset::shortest([x, y, z], [a, b, c], [d, e, f])
        });
        let wraps = [a, b, c].into_iter().fold(Var::NEVER, |any, period| {
            let wraps = self.b.nonzero(period);
            self.b.or(any, wraps)
        });
        for (part, shortest) in offset.iter_mut().zip(shortest) {
            let plain = self.b.single(*part);
            *part = self.b.select(wraps, shortest, plain);
        }
        let distance = self.b.call(Function::Length, &offset)[0];
        vec![Value::Neighbour { of, row, leg: None }, Value::Vector(offset), Value::Single(distance)]
    }

    fn get_particle(&mut self, of: Owner, id: Value) -> Traced<Value> {
        let id = self.strict_number(id)?;
        let (id, most, base) =
            (self.b.widen(id), self.b.constant(2f64.powi(53)), self.b.constant(2f64.powi(32)));
        let (is_id, _) = self.within(id, most);
        let high = self.b.binary(Binary::Divide, id, base);
        let halves = [id, high].map(|half| self.b.convert(Convert::Wrap, half));
        let (points, asking) = (self.request(of, Part::Points), self.b.and(self.active, is_id));
        let row = self.b.query(points, Query::Find, asking, &halves)[0];
        let found = self.presence(row).1;
        let found = self.b.and(is_id, found);
        self.either(found, |_| Ok(Value::Neighbour { of, row, leg: None }), |_| Ok(Value::Nil))
    }

    fn total(&mut self, of: Owner, total: Total, name: Value) -> Traced<Value> {
        self.case(name, &mut |this, name| {
            let (ty, first) = match &name {
                Value::Text(name) => match readings::total_field(&this.specs[of.layout], name) {
                    Ok(field) => field,
                    Err(fault) => return this.raise(fault.message()),
                },
                Value::Gathered { .. } if name.is_text() => {
                    return this.spell_out(&name).and_then(|names| this.total(of, total, names));
                }
                Value::BuiltText => return this.refuse("it builds the name of an attribute; write it out"),
                _ => return this.mistyped(&[&name], "an attribute's name is not a string"),
            };
            let mut component = |at| {
                let (list, zero) =
                    (this.request(of, Part::Total(total, first.component(at))), this.b.constant(0.0));
                this.b.element(list, zero)
            };
            let parts: Vec<Var> = (0..ty.width()).map(&mut component).collect();
            let value = match ty {
                AttributeType::Vector => this.vector(|_, axis| parts[axis]),
                _ => this.plain_number(parts[0]),
            };
            let (count, zero) = (this.fact(of, Fact::Count as u32), this.b.bits(0));
            let exists =
                if total == Total::Sum { Var::ALWAYS } else { this.b.compare(Compare::Less, zero, count) };
            this.either(exists, |_| Ok(value.clone()), |_| Ok(Value::Nil))
        })
    }

    /// A `for` over what `near` or `all` gave.
    pub fn over_particles(
        &mut self,
        variables: &[Local],
        of: Owner,
        sought: Sought,
        body: &Block,
    ) -> Traced<()> {
        let start = Value::Single(self.b.bits(0));
        let cursor = self.new_cell(start);
        // Neighbours are few, and no rounding decides how many.
        let precision = if let Sought::Near(_) = sought { Precision::AsItIs } else { Precision::AsNeeded };
        self.real_loop_in(precision, Some(cursor), &mut |this| {
            let at = this.cells[cursor].value.parts()[0];
            this.interpreted_cost += NEIGHBOUR_COST;
            let (done, next, values) = match sought {
                Sought::Near(probe @ [x, y, z, ..]) => {
                    let points = this.request(of, Part::Points);
                    let [row, next] = this.b.next_neighbour(points, at, probe);
                    (this.presence(row).0, next, this.neighbour(of, row, [x, y, z]))
                }
                Sought::All => {
                    let (count, rows, one) =
                        (this.fact(of, Fact::Count as u32), this.request(of, Part::Rows), this.b.bits(1));
                    let (done, row) =
                        (this.b.compare(Compare::LessOrEqual, count, at), this.b.fetch(rows, at));
                    (
                        done,
                        this.b.integer(Integer::Add, at, one),
                        vec![Value::Neighbour { of, row, leg: None }],
                    )
                }
            };
            this.set(&Storage::Cell(cursor), Value::Single(next));
            this.turn_unless(done, variables, values, body)
        })
    }
}
