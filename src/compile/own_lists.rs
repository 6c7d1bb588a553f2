//! The hook's own tables, by numbers that are not known while compiling. Each item is a value of its own,
//! so a read or a write chooses among them all.

use super::compilation::BailoutCause;
use super::outside::TableKey;
use super::tracer::{Storage, Traced, Tracer};
use super::value::Value;
use crate::kernel::{Compare, Var};

impl Tracer<'_> {
    /// Those of the keys that are numbers.
    fn indices(&self, keys: &[TableKey]) -> Traced<Vec<f64>> {
        let number = |key: &TableKey| {
            if let TableKey::Number(bits) = *key { Some(f64::from_bits(bits)) } else { None }
        };
        let indices: Vec<f64> = keys.iter().filter_map(number).collect();
        if indices.iter().any(|index| index.fract() != 0.0) {
            return self.refuse("it indexes a table whose keys are not whole numbers");
        }
        Ok(indices)
    }

    /// For each index, where the key is that one; and where it is none of them.
    fn hits(&mut self, key: &Value, indices: Vec<f64>) -> (Vec<(Var, TableKey)>, Var) {
        self.spend(indices.len());
        let (mut hits, mut missed) = (Vec::new(), Var::ALWAYS);
        for index in indices {
            let number = self.constant(index);
            let hit = self.compare(Compare::Equal, key, &number);
            hits.push((self.b.and(missed, hit), TableKey::number(index)));
            missed = self.b.and_not(missed, hit);
        }
        (hits, missed)
    }

    /// If a running particle is in `mask`, it goes on in a way that is not traced, and the whole entry is interpreted.
    fn give_up_where(&mut self, mask: Var, reason: &str) -> Traced<()> {
        match self.b.and(self.active, mask) {
            Var::NEVER => {}
            lost if lost == self.active => return self.refuse(reason),
            _ => {
                let tag = self.new_tag(reason, BailoutCause::Untraced);
                self.b.bail_out(&[self.active, mask], tag);
                self.speculates = true;
            }
        }
        Ok(())
    }

    /// Reads a table that has just those keys.
    pub fn choose_item(&mut self, table: &Value, key: &Value, keys: &[TableKey]) -> Traced<Value> {
        let (hits, missed) = self.hits(key, self.indices(keys)?);
        let item = |(hit, key)| Ok((hit, self.raw_field(table, &key)?));
        let arms = hits.into_iter().map(item).collect::<Traced<Vec<_>>>()?;
        Ok(self.join(arms.into_iter().chain([(missed, Value::Nil)])))
    }

    /// Sets an item that the table has, or the one after its last.
    pub fn write_by_number(&mut self, table: usize, key: &Value, value: Value) -> Traced<()> {
        const REASON: &str = "it adds to its own table by a key that differs among particles, or in a loop of no fixed length; keep what matters in locals";
        let Some(number) = key.as_number() else { return self.refuse(REASON) };
        let keys = self.keys(&Value::Table(table))?;
        let mut indices = self.indices(&keys)?;
        if self.before_loop.is_none_or(|made| table >= made.tables) {
            indices.push(indices.iter().fold(0.0, |last, &index| index.max(last)) + 1.0);
        } else if self.b.is_uniform(number) {
            // It may well count the turns, which unrolling will make plain.
            return self.refuse(REASON);
        }
        let (hits, missed) = self.hits(key, indices);
        self.give_up_where(missed, REASON)?;
        for (hit, key) in hits {
            self.branch(hit, |this| {
                this.write(&Storage::Field(table, key), value.clone());
                Ok(())
            })?;
        }
        Ok(())
    }

    /// The most items that the list has for any particle.
    pub fn own_capacity(&self, table: usize) -> usize {
        let is_index = |field: &&(TableKey, Value)| matches!(field.0, TableKey::Number(bits) if f64::from_bits(bits) >= 1.0);
        self.tables[table].fields.iter().filter(is_index).count()
    }

    /// With holes, Lua's length would depend on how the table was made.
    pub fn own_length(&mut self, table: usize) -> Traced<Value> {
        const REASON: &str = "it takes the length of its own table, which has holes";
        let (mut lengths, mut reached, mut has_hole) = (Vec::new(), Var::ALWAYS, Var::NEVER);
        let capacity = self.own_capacity(table);
        self.spend(capacity);
        for index in 1..=capacity {
            let key = TableKey::number(index as f64);
            if self.tables[table].fields.iter().all(|field| field.0 != key) {
                return self.refuse(REASON);
            }
            let item = self.raw_field(&Value::Table(table), &key)?;
            let missing = self.mask_of(&item, |item| matches!(item, Value::Nil));
            let allowed = self.b.or(reached, missing);
            let stray = self.b.not(allowed);
            lengths.push((self.b.and(reached, missing), self.constant(index as f64 - 1.0)));
            (reached, has_hole) = (self.b.and_not(reached, missing), self.b.or(has_hole, stray));
        }
        self.give_up_where(has_hole, REASON)?;
        lengths.push((reached, self.constant(capacity as f64)));
        Ok(self.join(lengths))
    }
}
