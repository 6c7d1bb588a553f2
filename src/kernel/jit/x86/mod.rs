//! Writes x86-64, for AVX2 or for AVX-512.

mod opcodes;
mod writer;

use std::mem::offset_of;
use std::ops::Range;

use iced_x86::Code::{self, *};
use iced_x86::Register::{
    self as Named, EAX, K0, R8, R9, R10, R11, R11D, RAX, RCX, RDI, RDX, RSI, XMM0, YMM0, ZMM0,
};
use iced_x86::{Instruction, OpKind};

use self::opcodes::instruction;
use self::writer::{Field, Writer, at};
use super::assembler::{Argument, Arguments, Assembler, Base, Jump, Memory, Register, Source};
use super::graph::{Half, Op, Precision};
use crate::kernel::operand::Operand;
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

pub(super) struct X86 {
    has_avx512: bool,
    out: Writer,
    strip_start: usize,
    loop_start: usize,
}

impl X86 {
    pub fn new(has_avx512: bool) -> X86 {
        X86 { has_avx512, out: Writer::new(), strip_start: 0, loop_start: 0 }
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
                self.out.emit(Mov_r64_rm64, &[RAX.into(), start]);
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
        self.out.emit(Mov_r64_rm64, &[register.into(), at(ARGUMENTS, offset)]);
    }

    /// A field of one of the sources, by way of `RAX`.
    fn source(&mut self, source: u32, field: usize) -> Field {
        self.read_argument(RAX, offset_of!(Arguments, sources));
        at(RAX, source as usize * size_of::<Source>() + field)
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
                self.out.emit(read_index, &[R11D.into(), index]);
                match lane {
                    0 => self.out.emit(first, &[four, item]),
                    _ => self.out.emit(insert, &[four, four, item, Field::Byte(lane)]),
                }
            }
            if quarter > 0 {
                self.out.emit(join, &[whole, whole, four, Field::Byte(quarter)]);
            }
        }
    }

    /// For AVX2.
    fn all_ones(&mut self) -> Field {
        let spare = self.whole(self.spare());
        self.out.emit(VEX_Vpcmpeqd_ymm_ymm_ymmm256, &[spare; 3]);
        spare
    }

    fn widen(&mut self, code: Code, half: Half, result: Register, mut from: Register) {
        if half == Half::High {
            let extract =
                self.either([VEX_Vextractf128_xmmm128_ymm_imm8, EVEX_Vextractf64x4_ymmm256_k1z_zmm_imm8]);
            self.out.emit(extract, &[self.low_half(result), self.whole(from), Field::Byte(1)]);
            from = result;
        }
        self.out.emit(code, &[self.whole(result), self.low_half(from)]);
    }

    fn narrow(&mut self, result: Register, [low, high]: [Field; 2]) {
        let convert = self.either([VEX_Vcvtpd2ps_xmm_ymmm256, EVEX_Vcvtpd2ps_ymm_k1z_zmmm512b64_er]);
        let insert =
            self.either([VEX_Vinsertf128_ymm_ymm_xmmm128_imm8, EVEX_Vinsertf64x4_zmm_k1z_zmm_ymmm256_imm8]);
        let (whole, spare) = (self.whole(result), self.low_half(self.spare()));
        self.out.emit(convert, &[spare, high]);
        self.out.emit(convert, &[self.low_half(result), low]);
        self.out.emit(insert, &[whole, whole, spare, Field::Byte(1)]);
    }

    /// The operations on masks, which AVX-512 keeps in registers of their own.
    fn logic_avx512(&mut self, op: Op, to: Field, [a, b, c]: [Field; 3], mask: Named) {
        match op {
            Op::Select(Precision::Single) => {
                self.out.emit_masked(EVEX_Vblendmps_zmm_k1z_zmm_zmmm512b32, mask, &[to, b, c])
            }
            Op::Select(Precision::Double) => {
                self.out.emit_masked(EVEX_Vblendmpd_zmm_k1z_zmm_zmmm512b64, mask, &[to, b, c])
            }
            Op::WidenMask(Half::Low) => self.out.emit(VEX_Kmovw_kr_km16, &[to, a]),
            Op::WidenMask(Half::High) => self.out.emit(VEX_Kshiftrw_kr_kr_imm8, &[to, a, Field::Byte(8)]),
            Op::NarrowMask => self.out.emit(VEX_Kunpckbw_kr_kr_kr, &[to, b, a]),
            Op::Not => self.out.emit(VEX_Knotw_kr_kr, &[to, a]),
            Op::ToMask => self.out.emit(EVEX_Vpmovd2m_kr_zmm, &[to, a]),
            Op::FromMask => self.out.emit(EVEX_Vpmovm2d_zmm_kr, &[to, a]),
            _ => unreachable!("{op:?} is not an instruction"),
        }
    }

    fn logic_avx2(&mut self, op: Op, to: Field, [a, b, c]: [Field; 3]) {
        match op {
            Op::Select(Precision::Single) => self.out.emit(VEX_Vblendvps_ymm_ymm_ymmm256_ymm, &[to, b, c, a]),
            Op::Select(Precision::Double) => self.out.emit(VEX_Vblendvpd_ymm_ymm_ymmm256_ymm, &[to, b, c, a]),
            Op::NarrowMask => {
                // Every other word of each, and then their pairs in order.
                self.out.emit(VEX_Vshufps_ymm_ymm_ymmm256_imm8, &[to, a, b, Field::Byte(0b10_00_10_00)]);
                self.out.emit(VEX_Vpermpd_ymm_ymmm256_imm8, &[to, to, Field::Byte(0b11_01_10_00)]);
            }
            Op::Not => {
                let all = self.all_ones();
                self.out.emit(VEX_Vpxor_ymm_ymm_ymmm256, &[to, a, all]);
            }
            Op::ToMask | Op::FromMask => self.out.emit(VEX_Vmovaps_ymm_ymmm256, &[to, a]),
            _ => unreachable!("{op:?} is not an instruction"),
        }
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
        let start = self.out.length;
        self.out.emit(Mov_r64_rm64, &[ARGUMENTS.into(), RDI.into()]);
        self.read_argument(TABLE, offset_of!(Arguments, table));
        self.read_argument(SCRATCH, offset_of!(Arguments, scratch));
        self.read_argument(CONSTANTS, offset_of!(Arguments, constants));
        start
    }

    fn end_function(&mut self) {
        self.out.emit(VEX_Vzeroupper, &[]);
        self.out.emit(Retnq, &[]);
    }

    fn begin_strips(&mut self, bytes: usize) {
        let end = at(ARGUMENTS, offset_of!(Arguments, bytes));
        self.out.emit(Xor_r64_rm64, &[STRIP_END.into(), STRIP_END.into()]);
        self.strip_start = self.out.length;
        self.out.emit(Mov_r64_rm64, &[ARRAYS.into(), SCRATCH.into()]);
        self.out.emit(Sub_r64_rm64, &[ARRAYS.into(), STRIP_END.into()]);
        self.out.emit(Lea_r64_m, &[STRIP_END.into(), at(STRIP_END, bytes)]);
        self.out.emit(Cmp_r64_rm64, &[STRIP_END.into(), end]);
        self.out.emit(Cmova_r64_rm64, &[STRIP_END.into(), end]);
    }

    fn end_strips(&mut self) {
        self.out.emit(Cmp_r64_rm64, &[STRIP_END.into(), at(ARGUMENTS, offset_of!(Arguments, bytes))]);
        self.out.emit(Jb_rel32_64, &[Field::Target(self.strip_start)]);
    }

    fn begin_loop(&mut self) {
        self.out.emit(Mov_r64_rm64, &[OFFSET.into(), SCRATCH.into()]);
        self.out.emit(Sub_r64_rm64, &[OFFSET.into(), ARRAYS.into()]);
        self.loop_start = self.out.length;
    }

    fn end_loop(&mut self) {
        self.out.emit(
            Add_rm64_imm8,
            &[OFFSET.into(), Field::SignedByte(OpKind::Immediate8to64, self.width() as i8)],
        );
        self.out.emit(Cmp_r64_rm64, &[OFFSET.into(), STRIP_END.into()]);
        self.out.emit(Jb_rel32_64, &[Field::Target(self.loop_start)]);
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
                .out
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
                self.out.emit(code, &[to, last]);
            }
            Op::Fetch(of) => {
                let start = self.source(of, offset_of!(Source, start));
                self.out.emit(Mov_r64_rm64, &[RAX.into(), start]);
                self.gather(result, args[0], Mov_r32_rm32, 4);
            }
            Op::LookUp(table) => {
                let start = table.padded().as_ptr().expose_provenance() as u64;
                self.out
                    .encode(&Instruction::with2(Mov_r64_imm64, RAX, start).expect("its operands suit it"));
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
        self.out.emit(if register < FIRST_MASK { vector } else { VEX_Kmovw_kr_km16 }, &fields);
    }

    fn store(&mut self, memory: Memory, register: Register) {
        let vector = self.either([VEX_Vmovaps_ymmm256_ymm, EVEX_Vmovaps_zmmm512_k1z_zmm]);
        let fields = [self.address(memory), self.whole(register)];
        self.out.emit(if register < FIRST_MASK { vector } else { VEX_Kmovw_m16_kr }, &fields);
    }

    fn prefetch(&mut self, places: &[u32]) {
        if places.is_empty() {
            return;
        }
        // With AVX2, two turns share a line of the cache.
        let second_turn = (!self.has_avx512 && places.len() > 1).then(|| {
            self.out.emit(Test_rm8_imm8, &[Named::R10L.into(), Field::Byte(32)]);
            self.out.jump_if(Jne_rel32_64)
        });
        self.read_argument(R11, offset_of!(Arguments, ahead));
        self.out.emit(Add_r64_rm64, &[R11.into(), OFFSET.into()]);
        for &place in places {
            self.address(Memory { base: Base::Place(place), offset: 0, stride: 0 });
            self.out.emit(Prefetcht0_m8, &[Field::Address { base: RAX, index: R11, scale: 1, offset: 0 }]);
        }
        if let Some(jump) = second_turn {
            self.out.land(jump);
        }
    }

    fn skip(&mut self, mask: Register, taken_where: bool) -> Jump {
        let mask = self.whole(mask);
        if self.has_avx512 {
            self.out.emit(VEX_Kortestw_kr_kr, &[mask, mask]);
            return self.out.jump_if(if taken_where { Je_rel32_64 } else { Jb_rel32_64 });
        }
        self.out.emit(VEX_Vmovmskps_r32_ymm, &[EAX.into(), mask]);
        self.out.emit(Cmp_AL_imm8, &[Named::AL.into(), Field::Byte(if taken_where { 0 } else { u8::MAX })]);
        self.out.jump_if(Je_rel32_64)
    }

    fn jump(&mut self) -> Jump {
        self.out.jump_if(Jmp_rel32_64)
    }

    fn land(&mut self, jump: Jump) {
        self.out.land(jump);
    }

    fn finish(self: Box<Self>) -> Vec<u8> {
        self.out.finish()
    }
}
