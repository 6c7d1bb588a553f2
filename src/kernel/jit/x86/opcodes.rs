//! The instruction for each operation that needs only one.

use iced_x86::Code::{self, *};

use crate::kernel::Integer;
use crate::kernel::jit::graph::{Float, Op, Precision, Test};

/// For an operation that is one instruction on its result and its arguments: that for AVX2 and that for AVX-512,
/// and the byte that follows.
#[rustfmt::skip]
pub(super) fn instruction(op: Op) -> Option<([Code; 2], Option<u8>)> {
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
