"""A run's work directory. Everything that reads or writes its layout is here.

run.json       the run's id, its starting weights, and where each phase's saves are
PHASE/         the phase's logs, its periodic saves and its final.pth
final.pth      a copy of the last phase's
"""

import json
import os
import re
import shutil
import uuid
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path

from filelock import FileLock, Timeout
from mmengine import fileio

from histnet_mm.checkpoints.loading import read_checkpoint
from histnet_mm.engine.plan import FINAL, Phase, Save
from histnet_mm.engine.settings import History, format_1_history, read_config_text
from histnet_mm.errors import InputError
from histnet_mm.files import remove_abandoned, replacing

FORMAT = 2


@dataclass
class Record:
    """The content of ``run.json``. A format 1 run has an empty id."""

    id: str
    load_from: str | None = None
    phases: dict[str, dict] = field(default_factory=dict)
    """Each phase's ``out_dir`` and ``filename_tmpl`` as configured, and its ``saves_root``."""
    format: int = FORMAT


def read_save(path: str | Path) -> Save:
    checkpoint = read_checkpoint(str(path))
    meta = checkpoint.get('meta', {})
    run = meta.get('histnet_mm', {}).get('run') or {}
    clock = checkpoint.get('message_hub', {}).get('runtime_info', {}).get('clock', {})
    minutes = round(clock.get('total', 0) / 60, 2)
    return Save(
        str(path),
        run.get('id', ''),
        run.get('history') or format_1_history(read_config_text(meta.get('cfg', ''))),
        dict(max_iters=meta.get('iter', 0), max_epochs=meta.get('epoch', 0), max_minutes=minutes),
        len(checkpoint.get('optimizer', {}).get('param_groups', ())),
    )


class RunDirectory:
    """The main process alone uses it, while it is :meth:`claimed`."""

    record: Record

    def __init__(self, path: Path, phases: Sequence[Phase]) -> None:
        self.path, self.phases = path, phases

    @contextmanager
    def claimed(self, wait: bool) -> Iterator[None]:
        """Keep other runs out until the block ends or the process dies, and clear up after them."""
        lock = FileLock(self.path / '.lock', timeout=-1 if wait else 0)
        try:
            lock.acquire()
        except Timeout:
            raise InputError(
                f'Another run is training in {self.path}. Wait, or choose another --work-dir.'
            ) from None
        try:
            self.record = self._read_record()
            self._remove_leftovers()
            yield
        finally:
            lock.release()

    def _read_record(self) -> Record:
        current, older = self.path / 'run.json', self.path / 'load_from.json'
        try:
            if current.exists():
                stored = json.loads(current.read_bytes())
                if stored['format'] > FORMAT:
                    raise InputError(f'{self.path} is a run of a later histnet_mm. Upgrade first.')
                return Record(**stored)
            if older.exists():
                return Record(id='', load_from=json.loads(older.read_bytes()))
        except (json.JSONDecodeError, UnicodeDecodeError, KeyError, TypeError) as error:
            raise InputError(f'The record in {self.path} is damaged: {error!r}.') from error
        return Record(id=uuid.uuid4().hex[:8])

    def _remove_leftovers(self) -> None:
        for name in {'', *self._phase_names()}:
            remove_abandoned(self.path / name)
            for path in (self.path / name).glob('.*.pth'):
                if re.fullmatch(r'\.\d+\..+', path.name):  # a format 1 save that was cut short
                    path.unlink()

    def _phase_names(self) -> list[str]:
        return list(dict.fromkeys([*self.record.phases, *(phase.name for phase in self.phases)]))

    def _configured_place(self, phase: Phase) -> dict:
        hook = phase.cfg.default_hooks.checkpoint
        out_dir = hook.get('out_dir') and str(hook['out_dir'])
        root = out_dir if not out_dir or '://' in out_dir else os.path.abspath(out_dir)
        if root and self.record.id:  # the host adds only the phase's name, which other runs share
            root = fileio.join_path(root, f'{self.path.name}-{self.record.id}')
        return dict(out_dir=out_dir, filename_tmpl=hook.get('filename_tmpl'), saves_root=root)

    def _place(self, name: str) -> dict:
        """Return where a phase's periodic saves are."""
        if name in self.record.phases:
            return self.record.phases[name]
        configured = {phase.name: self._configured_place(phase) for phase in self.phases}
        return configured.get(name, {})

    def _periodic_save(self, name: str) -> str | None:
        """Return a phase's last save. ``last_checkpoint`` is no guide: a kill can empty it."""
        place, folder = self._place(name), str(self.path / name)
        if place.get('saves_root'):
            folder = fileio.join_path(place['saves_root'], Path(folder).name)
        if not fileio.isdir(folder):
            return None
        pattern = re.sub(r'\\{.*?\\}', r'(\\d+)', re.escape(place.get('filename_tmpl') or ''))
        names = fileio.list_dir_or_file(folder, list_dir=False)
        matches = (re.fullmatch(pattern or r'(?:iter|epoch)_(\d+)\.pth', name) for name in names)
        latest = max(filter(None, matches), key=lambda match: int(match[1]), default=None)
        path = latest and fileio.join_path(folder, latest[0])
        if path and place.get('saves_root') and not self.record.id:  # format 1 runs shared these
            text = read_checkpoint(path)['meta']['cfg']
            return path if read_config_text(text).get('work_dir') == str(self.path / name) else None
        return path

    def _files(self) -> dict[str, tuple[str | None, Path | None]]:
        """Return the last periodic save and the final weights of each phase that has either."""
        files = {}
        for name in dict.fromkeys(['', *self._phase_names()]):
            final = self.path / name / FINAL
            files[name] = self._periodic_save(name), final if final.exists() else None
        return {name: pair for name, pair in files.items() if any(pair)}

    def holds_a_run(self) -> bool:
        return bool(self._files())

    def latest_saves(self) -> tuple[Save | None, Save | None]:
        """Return the latest phase's last periodic save and, if that is not newer, its final one."""
        files = self._files()
        name, paths = list(files.items())[-1]
        periodic, final = (self._read(path) for path in paths)
        if periodic and final and periodic.progress['max_iters'] > final.progress['max_iters']:
            final = None
        # The result of a later phase outlives that phase's folder.
        result = self._read(files[''][1]) if name and '' in files else None
        if result and all(len(result.history) > len(s.history) for s in (periodic, final) if s):
            return None, result
        if periodic:
            self._check_place(name)
        return periodic, final

    def _read(self, path: str | Path | None) -> Save | None:
        return self.with_earlier_phases(read_save(path)) if path else None

    def _check_place(self, name: str) -> None:
        for phase in (phase for phase in self.phases if phase.name == name):
            for key in ('out_dir', 'filename_tmpl'):
                now, then = self._configured_place(phase)[key], self._place(name)[key]
                if now != then:
                    raise InputError(
                        f'default_hooks.checkpoint.{key} is {now!r}, and was {then!r} for the run '
                        f'in {self.path}. Restore it to resume.'
                    )

    def with_earlier_phases(self, save: Save) -> Save:
        """Complete a format 1 save's history from the earlier phases' final weights."""
        if save.run_id or len(save.history) > 1:
            return save
        names = [phase.name for phase in self.phases]
        history: History = {}
        for name in names[: names.index(save.phase)] if save.phase in names else ():
            if (self.path / name / FINAL).exists():
                history |= read_save(self.path / name / FINAL).history
        return replace(save, history=history | save.history)

    def begin(self, load_from: str | None, is_fresh: bool) -> None:
        """Record the run before it trains. A phase that has begun keeps the place of its saves."""
        started = {} if is_fresh else self._files()
        if is_fresh:
            self.record = Record(self.record.id or uuid.uuid4().hex[:8], load_from)
        self.record.phases = {
            phase.name: self._place(phase.name)
            if phase.name in started
            else self._configured_place(phase)
            for phase in self.phases
        }
        with replacing(self.path / 'run.json') as partial:
            partial.write_text(json.dumps(asdict(self.record), indent=1))

    def finish(self) -> None:
        """Make the last phase's weights the run's. A copy, unlike a link, survives any move."""
        last, own = Path(self.phases[-1].final), self.path / FINAL
        if last.exists() and last != own:
            with replacing(own) as partial:
                shutil.copyfile(last, partial)
