//! Encodes instructions one after another, and fills in the jumps among them.

use iced_x86::{Code, Encoder, Instruction, OpKind, Register as Named};

use crate::kernel::jit::assembler::Jump;

/// An operand of an instruction.
#[derive(Clone, Copy)]
pub(super) enum Field {
    Register(Named),
    Address {
        base: Named,
        index: Named,
        scale: u32,
        offset: usize,
    },
    Byte(u8),
    /// Widened to the size of the other operand.
    SignedByte(OpKind, i8),
    Target(usize),
}

impl From<Named> for Field {
    fn from(register: Named) -> Field {
        Field::Register(register)
    }
}

pub(super) fn at(base: Named, offset: usize) -> Field {
    Field::Address { base, index: Named::None, scale: 1, offset }
}

pub(super) struct Writer {
    encoder: Encoder,
    pub length: usize,
    /// Where each forward jump ends, and where it lands.
    jumps: Vec<(usize, usize)>,
}

impl Writer {
    pub fn new() -> Writer {
        Writer { encoder: Encoder::new(64), length: 0, jumps: Vec::new() }
    }

    pub fn emit(&mut self, code: Code, fields: &[Field]) {
        self.emit_masked(code, Named::None, fields);
    }

    pub fn emit_masked(&mut self, code: Code, mask: Named, fields: &[Field]) {
        let mut instruction = Instruction::new();
        instruction.set_code(code);
        instruction.set_op_mask(mask);
        for (&field, nth) in fields.iter().zip(0..) {
            match field {
                Field::Register(register) => instruction.set_op_register(nth, register),
                Field::Address { base, index, scale, offset } => {
                    instruction.set_op_kind(nth, OpKind::Memory);
                    instruction.set_memory_base(base);
                    instruction.set_memory_index(index);
                    instruction.set_memory_index_scale(scale);
                    instruction.set_memory_displacement64(offset as u64);
                    // The encoder widens one byte as need be.
                    instruction.set_memory_displ_size((offset != 0).into());
                }
                Field::Byte(byte) => {
                    instruction.set_op_kind(nth, OpKind::Immediate8);
                    instruction.set_immediate8(byte);
                }
                Field::SignedByte(kind, byte) => {
                    instruction.set_op_kind(nth, kind);
                    instruction.set_immediate8(byte.cast_unsigned());
                }
                Field::Target(target) => {
                    instruction.set_op_kind(nth, OpKind::NearBranch64);
                    instruction.set_near_branch64(target as u64);
                }
            }
        }
        self.encode(&instruction);
    }

    pub fn encode(&mut self, instruction: &Instruction) {
        self.length += self.encoder.encode(instruction, self.length as u64).expect("its operands suit it");
    }

    /// `condition` has an offset of 32 bits.
    pub fn jump_if(&mut self, condition: Code) -> Jump {
        self.emit(condition, &[Field::Target(0)]);
        Jump(self.length)
    }

    pub fn land(&mut self, Jump(end): Jump) {
        self.jumps.push((end, self.length));
    }

    pub fn finish(mut self) -> Vec<u8> {
        let mut code = self.encoder.take_buffer();
        for (end, target) in self.jumps {
            code[end - 4..end].copy_from_slice(&((target - end) as u32).to_le_bytes());
        }
        code
    }
}
