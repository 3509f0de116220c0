//! One sound track, decoded by one FFmpeg process and placed by its timestamps.
//!
//! FFmpeg builds its filters anew when a track changes its format, so no filter can be trusted to count samples. It
//! lists each packet's time on its standard error instead, and holes and overlaps are mended here.

use std::sync::mpsc;

use clipwright_timeline::Span;

use super::Layout;
use super::stereo::MonoDownmixer;
use crate::damage::{DamageFinder, LogEntry};
use crate::ffmpeg::Call;
use crate::probe::{Downmix, SoundTrack};
use crate::{Job, Media, Result};
use clipwright_jobs::Process;

/// The list comes first, so a packet's line is always there before its samples are. The samples come in blocks, since
/// waking the reader for each packet costs more than decoding it.
const OUTPUTS: &str = "[f=framecrc:flush_packets=1]pipe:2|[f=f32le:flush_packets=0]pipe:1";
/// FFmpeg says this where a transport stream lost packets, but also where two were joined. Sound has no holes of its
/// own, so here it counts.
const BROKEN_TRANSPORT: &str = "Packet corrupt";
/// Seconds by which the first packet, and any later one, may miss its time. Containers round their timestamps.
const FIRST_JITTER: f64 = 0.001;
const JITTER: f64 = 0.02;

pub(super) struct Decoder {
    /// `None` once FFmpeg has ended.
    process: Option<Process>,
    entries: mpsc::Receiver<LogEntry>,
    span: Span,
    layout: Layout,
    /// The channel count of FFmpeg's output, 1 or 2.
    channels: usize,
    /// Frames that were handed out.
    position: i64,
    /// Frames of silence, and then of the present packet, that come next.
    silence: usize,
    unread: usize,
    decoded: Vec<f32>,
    fold: MonoDownmixer,
    damage: DamageFinder,
    file_end: f64,
}

impl Decoder {
    pub(super) fn start(media: &Media, track: &SoundTrack, span: Span, layout: Layout, job: &Job) -> Result<Self> {
        let (origin, rate) = (media.timestamp(span.start), layout.rate);
        let (pan, channels) = match &track.downmix {
            Downmix::ByLayout => (String::new(), track.channels.min(2) as usize),
            Downmix::FirstPair => ("pan=stereo|c0=c0|c1=c1,".to_owned(), 2),
            Downmix::Mono(chosen) => {
                let names: Vec<_> = chosen.iter().map(|channel| format!("c{channel}")).collect();
                (format!("aformat=sample_fmts=flt,pan=mono|c0={},", names.join("+")), 1)
            }
        };
        let speakers = if channels == 1 { "mono" } else { "stereo" };
        let mut graph = format!(
            "asetpts=PTS-({origin:.6})/TB,atrim=start=0,{pan}aresample={rate}:rematrix_maxval=1,\
             aformat=sample_fmts=flt:channel_layouts={speakers}"
        );
        graph.extend(media.routing.noise_filters.get(&track.index).map(|filters| format!(",{filters}")));
        // Warnings tell of lost data. However much is lost, the rest is wanted.
        let call = media.read_from(Call::ffmpeg()?.args(["-v", "warning", "-max_error_rate", "1"]), span.start);
        let call = call.args(["-map", &format!("0:{}", track.index), "-af", &graph]);
        let call = call.args(["-c:a", "pcm_f32le", "-f", "tee", OUTPUTS]);
        let (sender, entries) = mpsc::channel();
        let process = call.start_reading_log(job, move |line| {
            let packet = packet_in(line, rate).map(|packet| LogEntry::Frame { span: packet, is_key: true });
            let fault = LogEntry::of_fault(line).or(line.contains(BROKEN_TRANSPORT).then_some(LogEntry::Loss));
            fault.into_iter().chain(packet).for_each(|entry| _ = sender.send(entry));
            packet.is_some() || line.starts_with('#')
        })?;
        Ok(Self {
            process: Some(process),
            entries,
            span,
            layout,
            channels,
            position: 0,
            silence: 0,
            unread: 0,
            decoded: Vec::new(),
            fold: MonoDownmixer::default(),
            damage: DamageFinder::new(0.0, JITTER),
            file_end: media.duration,
        })
    }

    /// Adds the next sound to `buffer`, and returns how many values came.
    pub(super) fn add_to(&mut self, buffer: &mut [f32]) -> Result<usize> {
        let left = self.frames_in(self.span.length()) - self.position;
        let wanted = (buffer.len() / self.layout.channels).min(left.max(0) as usize);
        self.decoded.clear();
        self.decoded.resize(wanted * self.channels, 0.0);
        let frames = self.decode(wanted)?;
        let decoded = &mut self.decoded[..frames * self.channels];
        // One damaged sample in a floating-point file would spoil every figure after it.
        decoded.iter_mut().filter(|sample| !sample.is_finite()).for_each(|sample| *sample = 0.0);
        match (self.channels, self.layout.channels) {
            (1, 2) => add(buffer, decoded.iter().flat_map(|sample| [*sample; 2])),
            (2, 1) => add(buffer, self.fold.mono(decoded)),
            _ => add(buffer, decoded.iter().copied()),
        }
        Ok(frames * self.layout.channels)
    }

    /// The damaged spans met so far, in the file's time.
    pub(super) fn damage(&self) -> impl Iterator<Item = Span> {
        self.damage.spans().into_iter().map(|span| span.shifted(self.span.start))
    }

    /// Fills `decoded`, and returns how many frames came: fewer only at the end.
    fn decode(&mut self, wanted: usize) -> Result<usize> {
        let mut done = 0;
        while done < wanted && self.process.is_some() {
            let count = if self.silence > 0 {
                let count = self.silence.min(wanted - done);
                self.silence -= count;
                count
            } else if self.unread > 0 {
                let count = self.unread.min(wanted - done);
                self.unread -= count;
                let part = &mut self.decoded[done * self.channels..][..count * self.channels];
                self.process.as_mut().map(|process| process.fill(bytemuck::cast_slice_mut(part))).transpose()?;
                count
            } else {
                self.next_packet()?;
                0
            };
            done += count;
            self.position += count as i64;
        }
        Ok(done)
    }

    fn next_packet(&mut self) -> Result<()> {
        let mut entries = self.entries.iter().inspect(|entry| self.damage.add(*entry));
        let Some(LogEntry::Frame { span: packet, .. }) = entries.find(|entry| matches!(entry, LogEntry::Frame { .. }))
        else {
            self.damage.end_early(self.file_end - self.span.start);
            return self.process.take().map_or(Ok(()), |mut process| process.finish());
        };
        self.unread = self.frames_in(packet.length()) as usize;
        let late = self.frames_in(packet.start) - self.position;
        if late.abs() <= self.frames_in(if self.position == 0 { FIRST_JITTER } else { JITTER }) {
            return Ok(());
        }
        self.silence = late.max(0) as usize;
        let overlap = self.unread.min((-late).max(0) as usize);
        self.unread -= overlap;
        let mut dropped = vec![0; overlap * self.channels * size_of::<f32>()];
        self.process.as_mut().map_or(Ok(()), |process| process.fill(&mut dropped).map(drop))
    }

    fn frames_in(&self, seconds: f64) -> i64 {
        (seconds * f64::from(self.layout.rate)).round() as i64
    }
}

/// The line ends in: stream, decoding time, time, frames, bytes, checksum. A piece of a message may stand before that.
fn packet_in(line: &str, rate: u32) -> Option<Span> {
    let (numbers, _checksum) = line.rsplit_once(", 0x")?;
    let mut numbers = numbers.rsplit(',').map(|number| number.trim().parse::<i64>().ok());
    let (_bytes, frames, first) = (numbers.next()??, numbers.next()??, numbers.next()??);
    let [start, end] = [first, first + frames].map(|frame| frame as f64 / f64::from(rate));
    Some(Span::new(start, end))
}

fn add(buffer: &mut [f32], samples: impl Iterator<Item = f32>) {
    buffer.iter_mut().zip(samples).for_each(|(sum, sample)| *sum += sample);
}
