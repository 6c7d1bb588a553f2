//! Writes x86-64, for AVX2 or for AVX-512.

use std::mem::offset_of;
use std::ops::Range;

use iced_x86::Code::{self, *};
use iced_x86::Register::{
    self as Named, EAX, K0, R8, R9, R10, R11, R11D, RAX, RCX, RDI, RDX, RSI, XMM0, YMM0, ZMM0,
};
use iced_x86::{Encoder, Instruction, OpKind};

use super::assembler::{Argument, Arguments, Assembler, Base, Jump, Memory, Register, Source};
use super::graph::{Float, Half, Op, Precision, Test};
use crate::kernel::Integer;
use crate::kernel::lanes::Operand;
use crate::math::tables::Table;

// A function changes only registers that System V lets it. `RAX` and `R11` are for any use within one operation.
const TABLE: Named = RDI;
const SCRATCH: Named = RSI;
const CONSTANTS: Named = RDX;
const ARGUMENTS: Named = R8;
/// `SCRATCH` less the strip's start, so that `OFFSET` serves for arrays too.
const ARRAYS: Named = R9;
/// How far a loop has got, and where the strip ends, in bytes of one column.
const OFFSET: Named = R10;
const STRIP_END: Named = RCX;

/// With AVX-512, the register that stands for `k0`. The allocator gets `k1` to `k7`.
const FIRST_MASK: Register = 32;

#[derive(Clone, Copy)]
enum Field {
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

fn at(base: Named, offset: usize) -> Field {
    Field::Address { base, index: Named::None, scale: 1, offset }
}

pub(super) struct X86 {
    has_avx512: bool,
    encoder: Encoder,
    length: usize,
    /// Where each forward jump ends, and where it lands.
    jumps: Vec<(usize, usize)>,
    strip_start: usize,
    loop_start: usize,
}

impl X86 {
    pub fn new(has_avx512: bool) -> X86 {
        X86 {
            has_avx512,
            encoder: Encoder::new(64),
            length: 0,
            jumps: Vec::new(),
            strip_start: 0,
            loop_start: 0,
        }
    }

    fn emit(&mut self, code: Code, fields: &[Field]) {
        self.emit_masked(code, Named::None, fields);
    }

    fn emit_masked(&mut self, code: Code, mask: Named, fields: &[Field]) {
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

    fn encode(&mut self, instruction: &Instruction) {
        self.length += self.encoder.encode(instruction, self.length as u64).expect("its operands suit it");
    }

    fn either(&self, [avx2, avx512]: [Code; 2]) -> Code {
        if self.has_avx512 { avx512 } else { avx2 }
    }

    fn named(&self, register: Register) -> Named {
        match register.checked_sub(FIRST_MASK) {
            Some(mask) => K0 + u32::from(mask),
            None => (if self.has_avx512 { ZMM0 } else { YMM0 }) + u32::from(register),
        }
    }

    fn whole(&self, register: Register) -> Field {
        self.named(register).into()
    }

    fn low_half(&self, register: Register) -> Field {
        ((if self.has_avx512 { YMM0 } else { XMM0 }) + u32::from(register)).into()
    }

    /// A vector register for any use within one operation.
    fn spare(&self) -> Register {
        self.registers(false).end
    }

    /// An operand's start is first loaded into `RAX`.
    fn address(&mut self, Memory { base, offset, stride }: Memory) -> Field {
        let base = match base {
            Base::Place(place) => {
                let start = at(TABLE, place as usize * size_of::<Operand>() + offset_of!(Operand, start));
                self.emit(Mov_r64_rm64, &[RAX.into(), start]);
                RAX
            }
            Base::Scratch if stride == 0 => SCRATCH,
            Base::Scratch => ARRAYS,
            Base::Constants => CONSTANTS,
        };
        if stride == 0 {
            at(base, offset)
        } else {
            Field::Address { base, index: OFFSET, scale: stride.into(), offset }
        }
    }

    fn read_argument(&mut self, register: Named, offset: usize) {
        self.emit(Mov_r64_rm64, &[register.into(), at(ARGUMENTS, offset)]);
    }

    /// A field of one of the sources, by way of `RAX`.
    fn source(&mut self, source: u32, field: usize) -> Field {
        self.read_argument(RAX, offset_of!(Arguments, sources));
        at(RAX, source as usize * size_of::<Source>() + field)
    }

    fn jump_if(&mut self, condition: Code) -> Jump {
        self.emit(condition, &[Field::Target(0)]);
        Jump(self.length)
    }

    /// Reads a word for each index, from `RAX` on. Plain loads beat the gather instructions on most processors, above
    /// all on those whose microcode guards against Downfall.
    fn gather(&mut self, result: Register, indices: Argument, read_index: Code, scale: u32) {
        let [first, insert, join] = [
            [VEX_Vmovd_xmm_rm32, EVEX_Vmovd_xmm_rm32],
            [VEX_Vpinsrd_xmm_xmm_rm32_imm8, EVEX_Vpinsrd_xmm_xmm_rm32_imm8],
            [VEX_Vinserti128_ymm_ymm_xmmm128_imm8, EVEX_Vinserti32x4_zmm_k1z_zmm_xmmm128_imm8],
        ]
        .map(|codes| self.either(codes));
        let Argument::Memory(indices) = indices else { unreachable!("indices are in memory") };
        let whole = self.whole(result);
        let item = Field::Address { base: RAX, index: R11, scale, offset: 0 };
        for quarter in 0..self.width() as u8 / 16 {
            let four = Field::Register(XMM0 + u32::from(if quarter == 0 { result } else { self.spare() }));
            for lane in 0..4 {
                let index = self.address(Memory {
                    offset: indices.offset + usize::from(16 * quarter + 4 * lane),
                    ..indices
                });
                self.emit(read_index, &[R11D.into(), index]);
                match lane {
                    0 => self.emit(first, &[four, item]),
                    _ => self.emit(insert, &[four, four, item, Field::Byte(lane)]),
                }
            }
            if quarter > 0 {
                self.emit(join, &[whole, whole, four, Field::Byte(quarter)]);
            }
        }
    }

    /// For AVX2.
    fn all_ones(&mut self) -> Field {
        let spare = self.whole(self.spare());
        self.emit(VEX_Vpcmpeqd_ymm_ymm_ymmm256, &[spare; 3]);
        spare
    }

    fn widen(&mut self, code: Code, half: Half, result: Register, mut from: Register) {
        if half == Half::High {
            let extract =
                self.either([VEX_Vextractf128_xmmm128_ymm_imm8, EVEX_Vextractf64x4_ymmm256_k1z_zmm_imm8]);
            self.emit(extract, &[self.low_half(result), self.whole(from), Field::Byte(1)]);
            from = result;
        }
        self.emit(code, &[self.whole(result), self.low_half(from)]);
    }

    fn narrow(&mut self, result: Register, [low, high]: [Field; 2]) {
        let convert = self.either([VEX_Vcvtpd2ps_xmm_ymmm256, EVEX_Vcvtpd2ps_ymm_k1z_zmmm512b64_er]);
        let insert =
            self.either([VEX_Vinsertf128_ymm_ymm_xmmm128_imm8, EVEX_Vinsertf64x4_zmm_k1z_zmm_ymmm256_imm8]);
        let (whole, spare) = (self.whole(result), self.low_half(self.spare()));
        self.emit(convert, &[spare, high]);
        self.emit(convert, &[self.low_half(result), low]);
        self.emit(insert, &[whole, whole, spare, Field::Byte(1)]);
    }

    /// The operations on masks, which AVX-512 keeps in registers of their own.
    fn logic_avx512(&mut self, op: Op, to: Field, [a, b, c]: [Field; 3], mask: Named) {
        match op {
            Op::Select(Precision::Single) => {
                self.emit_masked(EVEX_Vblendmps_zmm_k1z_zmm_zmmm512b32, mask, &[to, b, c])
            }
            Op::Select(Precision::Double) => {
                self.emit_masked(EVEX_Vblendmpd_zmm_k1z_zmm_zmmm512b64, mask, &[to, b, c])
            }
            Op::WidenMask(Half::Low) => self.emit(VEX_Kmovw_kr_km16, &[to, a]),
            Op::WidenMask(Half::High) => self.emit(VEX_Kshiftrw_kr_kr_imm8, &[to, a, Field::Byte(8)]),
            Op::NarrowMask => self.emit(VEX_Kunpckbw_kr_kr_kr, &[to, b, a]),
            Op::Not => self.emit(VEX_Knotw_kr_kr, &[to, a]),
            Op::ToMask => self.emit(EVEX_Vpmovd2m_kr_zmm, &[to, a]),
            Op::FromMask => self.emit(EVEX_Vpmovm2d_zmm_kr, &[to, a]),
            _ => unreachable!("{op:?} is not an instruction"),
        }
    }

    fn logic_avx2(&mut self, op: Op, to: Field, [a, b, c]: [Field; 3]) {
        match op {
            Op::Select(Precision::Single) => self.emit(VEX_Vblendvps_ymm_ymm_ymmm256_ymm, &[to, b, c, a]),
            Op::Select(Precision::Double) => self.emit(VEX_Vblendvpd_ymm_ymm_ymmm256_ymm, &[to, b, c, a]),
            Op::NarrowMask => {
                // Every other word of each, and then their pairs in order.
                self.emit(VEX_Vshufps_ymm_ymm_ymmm256_imm8, &[to, a, b, Field::Byte(0b10_00_10_00)]);
                self.emit(VEX_Vpermpd_ymm_ymmm256_imm8, &[to, to, Field::Byte(0b11_01_10_00)]);
            }
            Op::Not => {
                let all = self.all_ones();
                self.emit(VEX_Vpxor_ymm_ymm_ymmm256, &[to, a, all]);
            }
            Op::ToMask | Op::FromMask => self.emit(VEX_Vmovaps_ymm_ymmm256, &[to, a]),
            _ => unreachable!("{op:?} is not an instruction"),
        }
    }
}

/// For an operation that is one instruction on its result and its arguments: that for AVX2 and that for AVX-512,
/// and the byte that follows.
#[rustfmt::skip]
fn instruction(op: Op) -> Option<([Code; 2], Option<u8>)> {
    use Precision::{Double, Single};
    let codes = match op {
        Op::Copy => [VEX_Vmovaps_ymm_ymmm256, EVEX_Vmovaps_zmm_k1z_zmmm512],
        Op::Float(Float::Add, Single) => [VEX_Vaddps_ymm_ymm_ymmm256, EVEX_Vaddps_zmm_k1z_zmm_zmmm512b32_er],
        Op::Float(Float::Add, Double) => [VEX_Vaddpd_ymm_ymm_ymmm256, EVEX_Vaddpd_zmm_k1z_zmm_zmmm512b64_er],
        Op::Float(Float::Subtract, Single) => [VEX_Vsubps_ymm_ymm_ymmm256, EVEX_Vsubps_zmm_k1z_zmm_zmmm512b32_er],
        Op::Float(Float::Subtract, Double) => [VEX_Vsubpd_ymm_ymm_ymmm256, EVEX_Vsubpd_zmm_k1z_zmm_zmmm512b64_er],
        Op::Float(Float::Multiply, Single) => [VEX_Vmulps_ymm_ymm_ymmm256, EVEX_Vmulps_zmm_k1z_zmm_zmmm512b32_er],
        Op::Float(Float::Multiply, Double) => [VEX_Vmulpd_ymm_ymm_ymmm256, EVEX_Vmulpd_zmm_k1z_zmm_zmmm512b64_er],
        Op::Float(Float::Divide, Single) => [VEX_Vdivps_ymm_ymm_ymmm256, EVEX_Vdivps_zmm_k1z_zmm_zmmm512b32_er],
        Op::Float(Float::Divide, Double) => [VEX_Vdivpd_ymm_ymm_ymmm256, EVEX_Vdivpd_zmm_k1z_zmm_zmmm512b64_er],
        Op::Float(Float::Min, Single) => [VEX_Vminps_ymm_ymm_ymmm256, EVEX_Vminps_zmm_k1z_zmm_zmmm512b32_sae],
        Op::Float(Float::Min, Double) => [VEX_Vminpd_ymm_ymm_ymmm256, EVEX_Vminpd_zmm_k1z_zmm_zmmm512b64_sae],
        Op::Float(Float::Max, Single) => [VEX_Vmaxps_ymm_ymm_ymmm256, EVEX_Vmaxps_zmm_k1z_zmm_zmmm512b32_sae],
        Op::Float(Float::Max, Double) => [VEX_Vmaxpd_ymm_ymm_ymmm256, EVEX_Vmaxpd_zmm_k1z_zmm_zmmm512b64_sae],
        Op::Float(Float::Sqrt, Single) => [VEX_Vsqrtps_ymm_ymmm256, EVEX_Vsqrtps_zmm_k1z_zmmm512b32_er],
        Op::Float(Float::Sqrt, Double) => [VEX_Vsqrtpd_ymm_ymmm256, EVEX_Vsqrtpd_zmm_k1z_zmmm512b64_er],
        Op::Float(_, Single) => [VEX_Vroundps_ymm_ymmm256_imm8, EVEX_Vrndscaleps_zmm_k1z_zmmm512b32_imm8_sae],
        Op::Float(_, Double) => [VEX_Vroundpd_ymm_ymmm256_imm8, EVEX_Vrndscalepd_zmm_k1z_zmmm512b64_imm8_sae],
        Op::Compare(Test::SameBits, Single) => [VEX_Vpcmpeqd_ymm_ymm_ymmm256, EVEX_Vpcmpeqd_kr_k1_zmm_zmmm512b32],
        Op::Compare(Test::SameBits, Double) => [VEX_Vpcmpeqq_ymm_ymm_ymmm256, EVEX_Vpcmpeqq_kr_k1_zmm_zmmm512b64],
        Op::Compare(_, Single) => [VEX_Vcmpps_ymm_ymm_ymmm256_imm8, EVEX_Vcmpps_kr_k1_zmm_zmmm512b32_imm8_sae],
        Op::Compare(_, Double) => [VEX_Vcmppd_ymm_ymm_ymmm256_imm8, EVEX_Vcmppd_kr_k1_zmm_zmmm512b64_imm8_sae],
        Op::Integer(op) => integer(op),
        Op::Shift(Integer::ShiftLeft, _) => [VEX_Vpslld_ymm_ymm_imm8, EVEX_Vpslld_zmm_k1z_zmmm512b32_imm8],
        Op::Shift(Integer::ShiftRight, _) => [VEX_Vpsrld_ymm_ymm_imm8, EVEX_Vpsrld_zmm_k1z_zmmm512b32_imm8],
        Op::Shift(..) => [VEX_Vpsrad_ymm_ymm_imm8, EVEX_Vpsrad_zmm_k1z_zmmm512b32_imm8],
        Op::ShiftDoubleLeft(_) => [VEX_Vpsllq_ymm_ymm_imm8, EVEX_Vpsllq_zmm_k1z_zmmm512b64_imm8],
        Op::MinUnsigned => [VEX_Vpminud_ymm_ymm_ymmm256, EVEX_Vpminud_zmm_k1z_zmm_zmmm512b32],
        Op::FromSigned => [VEX_Vcvtdq2ps_ymm_ymmm256, EVEX_Vcvtdq2ps_zmm_k1z_zmmm512b32_er],
        Op::Truncate => [VEX_Vcvttps2dq_ymm_ymmm256, EVEX_Vcvttps2dq_zmm_k1z_zmmm512b32_sae],
        Op::And => [VEX_Vpand_ymm_ymm_ymmm256, VEX_Kandw_kr_kr_kr],
        Op::AndNot => [VEX_Vpandn_ymm_ymm_ymmm256, VEX_Kandnw_kr_kr_kr],
        Op::Or => [VEX_Vpor_ymm_ymm_ymmm256, VEX_Korw_kr_kr_kr],
        _ => return None,
    };
    let byte = match op {
        Op::Float(Float::Floor, _) => Some(0b1001),
        Op::Float(Float::Ceil, _) => Some(0b1010),
        Op::Float(Float::Trunc, _) => Some(0b1011),
        Op::Compare(Test::Equal, _) => Some(0),
        Op::Compare(Test::Less, _) => Some(1),
        Op::Compare(Test::LessOrEqual, _) => Some(2),
        Op::Compare(Test::Unordered, _) => Some(3),
        Op::Shift(_, count) | Op::ShiftDoubleLeft(count) => Some(count),
        _ => None,
    };
    Some((codes, byte))
}

#[rustfmt::skip]
fn integer(op: Integer) -> [Code; 2] {
    match op {
        Integer::Add => [VEX_Vpaddd_ymm_ymm_ymmm256, EVEX_Vpaddd_zmm_k1z_zmm_zmmm512b32],
        Integer::Subtract => [VEX_Vpsubd_ymm_ymm_ymmm256, EVEX_Vpsubd_zmm_k1z_zmm_zmmm512b32],
        Integer::Multiply => [VEX_Vpmulld_ymm_ymm_ymmm256, EVEX_Vpmulld_zmm_k1z_zmm_zmmm512b32],
        Integer::And => [VEX_Vpand_ymm_ymm_ymmm256, EVEX_Vpandd_zmm_k1z_zmm_zmmm512b32],
        Integer::Or => [VEX_Vpor_ymm_ymm_ymmm256, EVEX_Vpord_zmm_k1z_zmm_zmmm512b32],
        Integer::Xor => [VEX_Vpxor_ymm_ymm_ymmm256, EVEX_Vpxord_zmm_k1z_zmm_zmmm512b32],
        Integer::ShiftLeft => [VEX_Vpsllvd_ymm_ymm_ymmm256, EVEX_Vpsllvd_zmm_k1z_zmm_zmmm512b32],
        Integer::ShiftRight => [VEX_Vpsrlvd_ymm_ymm_ymmm256, EVEX_Vpsrlvd_zmm_k1z_zmm_zmmm512b32],
        Integer::ShiftRightSigned => [VEX_Vpsravd_ymm_ymm_ymmm256, EVEX_Vpsravd_zmm_k1z_zmm_zmmm512b32],
    }
}

impl Assembler for X86 {
    fn width(&self) -> usize {
        if self.has_avx512 { 64 } else { 32 }
    }

    fn registers(&self, for_mask: bool) -> Range<Register> {
        match (self.has_avx512, for_mask) {
            (false, _) => 0..15,
            (true, false) => 0..31,
            (true, true) => FIRST_MASK + 1..FIRST_MASK + 8,
        }
    }

    fn reads_memory(&self, op: Op) -> bool {
        matches!(
            op,
            Op::Copy | Op::Float(..) | Op::Compare(..) | Op::Select(_) | Op::Integer(_) | Op::MinUnsigned
        )
    }

    fn begin_function(&mut self) -> usize {
        let start = self.length;
        self.emit(Mov_r64_rm64, &[ARGUMENTS.into(), RDI.into()]);
        self.read_argument(TABLE, offset_of!(Arguments, table));
        self.read_argument(SCRATCH, offset_of!(Arguments, scratch));
        self.read_argument(CONSTANTS, offset_of!(Arguments, constants));
        start
    }

    fn end_function(&mut self) {
        self.emit(VEX_Vzeroupper, &[]);
        self.emit(Retnq, &[]);
    }

    fn begin_strips(&mut self, bytes: usize) {
        let end = at(ARGUMENTS, offset_of!(Arguments, bytes));
        self.emit(Xor_r64_rm64, &[STRIP_END.into(), STRIP_END.into()]);
        self.strip_start = self.length;
        self.emit(Mov_r64_rm64, &[ARRAYS.into(), SCRATCH.into()]);
        self.emit(Sub_r64_rm64, &[ARRAYS.into(), STRIP_END.into()]);
        self.emit(Lea_r64_m, &[STRIP_END.into(), at(STRIP_END, bytes)]);
        self.emit(Cmp_r64_rm64, &[STRIP_END.into(), end]);
        self.emit(Cmova_r64_rm64, &[STRIP_END.into(), end]);
    }

    fn end_strips(&mut self) {
        self.emit(Cmp_r64_rm64, &[STRIP_END.into(), at(ARGUMENTS, offset_of!(Arguments, bytes))]);
        self.emit(Jb_rel32_64, &[Field::Target(self.strip_start)]);
    }

    fn begin_loop(&mut self) {
        self.emit(Mov_r64_rm64, &[OFFSET.into(), SCRATCH.into()]);
        self.emit(Sub_r64_rm64, &[OFFSET.into(), ARRAYS.into()]);
        self.loop_start = self.length;
    }

    fn end_loop(&mut self) {
        self.emit(
            Add_rm64_imm8,
            &[OFFSET.into(), Field::SignedByte(OpKind::Immediate8to64, self.width() as i8)],
        );
        self.emit(Cmp_r64_rm64, &[OFFSET.into(), STRIP_END.into()]);
        self.emit(Jb_rel32_64, &[Field::Target(self.loop_start)]);
    }

    fn compute(&mut self, op: Op, result: Register, args: &[Argument]) {
        let (to, mut fields) = (self.whole(result), [Field::Byte(0); 3]);
        for (field, &arg) in fields.iter_mut().zip(args) {
            *field = match arg {
                Argument::Register(register) => self.whole(register),
                Argument::Memory(memory) => self.address(memory),
            };
        }
        if let Some((codes, byte)) = instruction(op) {
            fields[args.len()] = Field::Byte(byte.unwrap_or(0));
            let [a, b, c] = fields;
            return self
                .emit(self.either(codes), &[to, a, b, c][..1 + args.len() + usize::from(byte.is_some())]);
        }
        let first = if let Some(&Argument::Register(first)) = args.first() { first } else { result };
        match op {
            Op::Widen(half) => self.widen(
                self.either([VEX_Vcvtps2pd_ymm_xmmm128, EVEX_Vcvtps2pd_zmm_k1z_ymmm256b32_sae]),
                half,
                result,
                first,
            ),
            Op::WidenSigned(half) => self.widen(
                self.either([VEX_Vcvtdq2pd_ymm_xmmm128, EVEX_Vcvtdq2pd_zmm_k1z_ymmm256b32_er]),
                half,
                result,
                first,
            ),
            Op::WidenMask(half) if !self.has_avx512 => {
                self.widen(VEX_Vpmovsxdq_ymm_xmmm128, half, result, first)
            }
            Op::Narrow => self.narrow(result, [fields[0], fields[1]]),
            Op::LastIndex(of) => {
                let code = self.either([VEX_Vpbroadcastd_ymm_xmmm32, EVEX_Vpbroadcastd_zmm_k1z_xmmm32]);
                let last = self.source(of, offset_of!(Source, last));
                self.emit(code, &[to, last]);
            }
            Op::Fetch(of) => {
                let start = self.source(of, offset_of!(Source, start));
                self.emit(Mov_r64_rm64, &[RAX.into(), start]);
                self.gather(result, args[0], Mov_r32_rm32, 4);
            }
            Op::LookUp(table) => {
                let start = table.padded().as_ptr().expose_provenance() as u64;
                self.encode(&Instruction::with2(Mov_r64_imm64, RAX, start).expect("its operands suit it"));
                let read_index = match table {
                    Table::Permutation => Movzx_r32_rm8,
                    Table::Cells => Movzx_r32_rm16,
                };
                self.gather(result, args[0], read_index, 2);
            }
            _ if self.has_avx512 => self.logic_avx512(op, to, fields, self.named(first)),
            _ => self.logic_avx2(op, to, fields),
        }
    }

    fn load(&mut self, register: Register, memory: Memory) {
        let vector = self.either([VEX_Vmovaps_ymm_ymmm256, EVEX_Vmovaps_zmm_k1z_zmmm512]);
        let fields = [self.whole(register), self.address(memory)];
        self.emit(if register < FIRST_MASK { vector } else { VEX_Kmovw_kr_km16 }, &fields);
    }

    fn store(&mut self, memory: Memory, register: Register) {
        let vector = self.either([VEX_Vmovaps_ymmm256_ymm, EVEX_Vmovaps_zmmm512_k1z_zmm]);
        let fields = [self.address(memory), self.whole(register)];
        self.emit(if register < FIRST_MASK { vector } else { VEX_Kmovw_m16_kr }, &fields);
    }

    fn prefetch(&mut self, places: &[u32]) {
        if !places.is_empty() {
            self.read_argument(R11, offset_of!(Arguments, ahead));
            self.emit(Add_r64_rm64, &[R11.into(), OFFSET.into()]);
        }
        for &place in places {
            self.address(Memory { base: Base::Place(place), offset: 0, stride: 0 });
            self.emit(Prefetcht0_m8, &[Field::Address { base: RAX, index: R11, scale: 1, offset: 0 }]);
        }
    }

    fn skip(&mut self, mask: Register, taken_where: bool) -> Jump {
        let mask = self.whole(mask);
        if self.has_avx512 {
            self.emit(VEX_Kortestw_kr_kr, &[mask, mask]);
            return self.jump_if(if taken_where { Je_rel32_64 } else { Jb_rel32_64 });
        }
        self.emit(VEX_Vmovmskps_r32_ymm, &[EAX.into(), mask]);
        self.emit(Cmp_AL_imm8, &[Named::AL.into(), Field::Byte(if taken_where { 0 } else { u8::MAX })]);
        self.jump_if(Je_rel32_64)
    }

    fn jump(&mut self) -> Jump {
        self.jump_if(Jmp_rel32_64)
    }

    fn land(&mut self, Jump(end): Jump) {
        self.jumps.push((end, self.length));
    }

    fn finish(mut self: Box<Self>) -> Vec<u8> {
        let mut code = self.encoder.take_buffer();
        for (end, target) in self.jumps {
            code[end - 4..end].copy_from_slice(&((target - end) as u32).to_le_bytes());
        }
        code
    }
}
