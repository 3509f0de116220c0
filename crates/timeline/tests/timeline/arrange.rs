//! Reordering and splitting clips.

use clipwright_messages::{Message, message};
use clipwright_timeline::{Arrangement, Clip, Dissolve, Sequence, Timeline};

use crate::{NTSC, sequence};

type Change = fn(&mut Arrangement<'_>) -> Result<(), Message>;

fn five() -> Sequence {
    sequence(320, 180, NTSC, &[2.0; 5])
}

fn changed(sequence: &Sequence, dropped: &[i64], change: Change) -> Result<Vec<Clip>, Message> {
    let timeline = Timeline::of(sequence.clone());
    let mut arrangement = Arrangement::without(&timeline, dropped.iter().copied())?;
    change(&mut arrangement).map(|()| arrangement.sequences().remove(0).clips)
}

#[test]
fn numbers_are_those_before_any_change() {
    let no_such = |number: i64| Err(message!("clip.unknown", number, count = 5));
    type Numbers = Result<Vec<usize>, Message>;
    let cases: [(&[i64], Change, Numbers); 11] = [
        (&[1, 2, -1], |_| Ok(()), Ok(vec![3, 4])),
        (&[1], |clips| clips.move_to(5, 2), Ok(vec![2, 5, 3, 4])),
        (&[3], |clips| clips.move_to(1, 5), Ok(vec![2, 4, 5, 1])),
        (&[], |clips| clips.move_to(1, -1).and_then(|()| clips.swap(1, 2)), Ok(vec![1, 3, 4, 5, 2])),
        (&[], |clips| clips.lead_with(&[4, 1, -1]), Ok(vec![4, 1, 5, 2, 3])),
        (&[0], |_| Ok(()), no_such(0)),
        (&[], |clips| clips.swap(1, -6), no_such(-6)),
        (&[], |clips| clips.move_to(1, 6), no_such(6)),
        (&[2], |clips| clips.swap(1, 2), Err(message!("clip.dropped", number = 2))),
        (&[], |clips| clips.lead_with(&[2, 3, 3]), Err(message!("clip.repeated", number = 3))),
        (&[1, 2, 3, 4, 5], |_| Ok(()), Err(message!("clip.none_left"))),
    ];
    for (dropped, change, expected) in cases {
        let numbers = changed(&five(), dropped, change).map(|clips| clips.iter().map(|clip| clip.source + 1).collect());
        assert_eq!(numbers, expected);
    }
}

#[test]
fn a_dissolve_stays_with_its_join_and_a_new_join_has_one_if_all_had() {
    let (mut sequence, handled) = (five(), Dissolve { before: 4, after: 4, holds: false });
    let dissolves = |sequence: &Sequence| {
        let clips = changed(sequence, &[], |clips| clips.move_to(1, 3)).unwrap();
        clips.iter().map(|clip| clip.dissolve.map(|dissolve| dissolve.holds)).collect::<Vec<_>>()
    };
    sequence.clips[1..4].iter_mut().for_each(|clip| clip.dissolve = Some(handled));
    assert_eq!(dissolves(&sequence), [None, Some(false), None, None, None]);
    sequence.clips[4].dissolve = Some(handled);
    assert_eq!(dissolves(&sequence), [None, Some(false), Some(true), Some(true), Some(false)]);
}

#[test]
fn a_short_stays_in_one_piece() {
    let mut timeline = Timeline::of(five());
    let short = |clips: &[Clip]| Sequence { clips: clips.to_vec(), ..five() };
    timeline.sequences = vec![short(&five().clips[..2]), short(&five().clips[2..])];
    let mut arrangement = Arrangement::without(&timeline, []).unwrap();
    arrangement.move_to(4, 1).unwrap();
    let sources: Vec<_> = arrangement.sequences().iter().map(Sequence::shown_sources).collect();
    assert_eq!(sources, [vec![3, 2, 4], vec![0, 1]]);
}

#[test]
fn splitting_and_trimming_keep_the_length_the_speed_and_the_gain() {
    for speed in [0.3, 1.0, 1.5, 2.0, 7.0] {
        let mut sequence = sequence(320, 180, NTSC, &[10.0]);
        sequence.clips[0] = Clip { speed, gain: -3.0, ..Clip::new(0, 0..300) };
        let (split, trimmed) = (sequence.split_at(|_| [0, 33, 101, 255, 300]), sequence.clips_within([5..12, 20..40]));
        let frames = |clips: &[Clip]| clips.iter().map(Clip::frames).sum::<i64>();
        assert_eq!((split.len(), frames(&split)), (4, sequence.frames()), "{split:?}");
        assert!(frames(&trimmed).abs_diff(27) as f64 <= 1.0 / speed, "{trimmed:?}");
        assert!(split.iter().chain(&trimmed).all(|clip| (clip.speed, clip.gain) == (speed, -3.0)));
    }
}
