//! Reads WAV, FLAC, MP3 and Ogg Vorbis files.

use std::io::{Cursor, ErrorKind};
use std::ops::RangeInclusive;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;

use symphonia::core::codecs::audio::AudioDecoderOptions;
use symphonia::core::codecs::audio::well_known::CODEC_ID_MP3;
use symphonia::core::errors::Error;
use symphonia::core::formats::TrackType;
use symphonia::core::io::MediaSourceStream;

use super::Sound;
use crate::assets::Files;
use crate::error::{Fault, FaultKind, Result};
use crate::limits::{Budget, Deadline, MIB};

const MAX_FILE_BYTES: usize = 1024 * MIB;
const MAX_SECONDS: u64 = 3600;
const MAX_CHANNELS: usize = 8;
const RATES: RangeInclusive<u32> = 4000..=384_000;
/// Encoders differ by a few blocks on what they count, and players pass over a few that are damaged.
const MOST_MISSING_FRAMES: u64 = 8192;
const FORMATS: &str = "fx.audio reads WAV, FLAC, MP3 and Ogg Vorbis";
/// How those begin, but for an MP3 that was cut from a longer one.
const MARKS: [&[u8]; 5] = [b"RIFF", b"fLaC", b"OggS", b"ID3", b"\xff"];
/// A WAV that was written to a pipe cannot know its length, and declares nearly 2 GiB or more.
const UNKNOWN_LENGTH: u32 = 0x7fff_0000;

impl Sound {
    pub fn load(files: &Files, path: &Path, budget: &Budget, deadline: &Deadline) -> Result<Sound> {
        let (bytes, name) = (files.read_sound(path, MAX_FILE_BYTES)?, path.display().to_string());
        let decoded = catch_unwind(AssertUnwindSafe(|| decode(&bytes, &name, budget, deadline)));
        match decoded.unwrap_or_else(|_| Err(unreadable(&name, "it is damaged"))) {
            // Symphonia searches a file that it does not know, and may take some of it for a damaged MP3.
            Err(fault)
                if fault.kind() == FaultKind::File && !MARKS.iter().any(|mark| bytes.starts_with(mark)) =>
            {
                Err(explained(&name, Error::Unsupported("")))
            }
            outcome => outcome,
        }
    }
}

fn unreadable(name: &str, cause: impl std::fmt::Display) -> Fault {
    Fault::new(FaultKind::File, format!("cannot read the sound {name}: {cause}"))
}

fn explained(name: &str, error: Error) -> Fault {
    match error {
        Error::Unsupported(_) => unreadable(name, format!("it is in another format; {FORMATS}")),
        Error::IoError(_) => unreadable(name, "it is cut short"),
        Error::ResetRequired => unreadable(name, "it holds several sounds, one after another"),
        error => unreadable(name, format!("it is damaged ({error})")),
    }
}

fn check_length(name: &str, frames: u64, rate: u32) -> Result<()> {
    if frames > MAX_SECONDS * u64::from(rate) {
        let message = format!("the sound {name} is longer than the limit of {} minutes", MAX_SECONDS / 60);
        return Err(Fault::new(FaultKind::Limit, message));
    }
    Ok(())
}

fn decode(bytes: &[u8], name: &str, budget: &Budget, deadline: &Deadline) -> Result<Sound> {
    let explain = |error| explained(name, error);
    let stream = MediaSourceStream::new(Box::new(Cursor::new(bytes)), Default::default());
    let probed = symphonia::default::get_probe().probe(
        &Default::default(),
        stream,
        Default::default(),
        Default::default(),
    );
    let mut reader = probed.map_err(explain)?;
    let track = reader.default_track(TrackType::Audio);
    let found = track.and_then(|track| Some((track, track.codec_params.as_ref()?.audio()?)));
    let (track, codec) = found.ok_or_else(|| explain(Error::Unsupported("")))?;
    // For an MP3 with no header of its encoder's there is only a guess at the length, to which it must not be trimmed.
    let is_guessed = codec.codec == CODEC_ID_MP3 && track.delay.is_none();
    let options = AudioDecoderOptions::default().gapless(!is_guessed);
    let mut decoder =
        symphonia::default::get_codecs().make_audio_decoder(codec, &options).map_err(explain)?;
    let (id, rate) = (track.id, codec.sample_rate.unwrap_or(0));
    let channels = codec.channels.as_ref().map_or(0, |channels| channels.count());
    if !(RATES.contains(&rate) && (1..=MAX_CHANNELS).contains(&channels)) {
        let allowed = "the limits are 8 channels, and from 4,000 to 384,000 Hz";
        return Err(unreadable(name, format!("it has {channels} channels at {rate} Hz; {allowed}")));
    }
    let is_piped = matches!(*bytes, [b'R', b'I', b'F', b'F', a, b, c, d, ..] if u32::from_le_bytes([a, b, c, d]) >= UNKNOWN_LENGTH);
    let (declared, mut start) = (track.num_frames.filter(|_| !is_guessed && !is_piped), None);
    check_length(name, declared.unwrap_or(0), rate)?;

    let (what, mut lease) = (format!("the sound {name}"), budget.empty_lease());
    let (mut samples, mut block, mut silenced) = (Vec::new(), Vec::<i16>::new(), 0);
    loop {
        deadline.check().map_err(|fault| fault.noting(format!("while decoding {name}")))?;
        let packet = match reader.next_packet() {
            Ok(Some(packet)) if packet.track_id != id => continue,
            Ok(Some(packet)) => packet,
            Ok(None) => break,
            Err(Error::IoError(error)) if error.kind() == ErrorKind::UnexpectedEof => break,
            Err(error) => return Err(explain(error)),
        };
        // What is lost would put all that follows out of step.
        let (due, found) =
            (packet.pts.get().abs_diff(*start.get_or_insert(packet.pts.get())), samples.len() / channels);
        let damaged =
            || unreadable(name, format!("it is damaged after {:.2} seconds", found as f64 / f64::from(rate)));
        if due > found as u64 + MOST_MISSING_FRAMES {
            let goes_on = declared == Some(found as u64);
            return Err(if goes_on { explain(Error::ResetRequired) } else { damaged() });
        }
        match decoder.decode(&packet) {
            Ok(decoded) if (decoded.spec().rate(), decoded.num_planes()) != (rate, channels) => {
                return Err(explain(Error::ResetRequired));
            }
            Ok(decoded) => decoded.copy_to_vec_interleaved(&mut block),
            // These spoil one packet only.
            Err(Error::DecodeError(_) | Error::IoError(_)) => {
                silenced = packet.dur.get().saturating_add(silenced);
                if silenced > MOST_MISSING_FRAMES {
                    return Err(damaged());
                }
                block = vec![0; packet.dur.get() as usize * channels];
            }
            Err(error) => return Err(explain(error)),
        }
        check_length(name, ((samples.len() + block.len()) / channels) as u64, rate)?;
        lease.grow(size_of_val(&block[..]), &what)?;
        samples.extend_from_slice(&block);
    }
    samples.shrink_to_fit();
    let sound = Sound { rate, channels, samples, _lease: lease };
    match declared {
        _ if sound.frames() as u64 == silenced => Err(unreadable(name, "it holds no sound")),
        Some(frames) if frames > sound.frames() as u64 + MOST_MISSING_FRAMES => {
            let (found, declared) = (sound.duration(), frames as f64 / f64::from(rate));
            Err(unreadable(
                name,
                format!("it is damaged or cut short, with {found:.2} of its {declared:.2} seconds"),
            ))
        }
        _ => Ok(sound),
    }
}
