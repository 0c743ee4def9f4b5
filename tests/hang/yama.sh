#!/usr/bin/env bash
# Boots Debian's kernel in QEMU with ptrace_scope=1, and reads a deadlock as an ordinary user: yama.sh PYTHON_PREFIX
set -euo pipefail
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

apt-get -qq download "$(apt-cache depends linux-image-cloud-amd64 | awk '/Depends/ { print $2; exit }')"
dpkg-deb --fsys-tarfile linux-image-*.deb | tar -x --wildcards './boot/vmlinuz-*'

mkdir -p root/{bin,proc,dev,tmp,etc,python/bin,python/lib}
cp /bin/busybox "$CHECKFAIL" root/bin
cp -L "$1/bin/python" root/python/bin/python3.12
tar -C "$1/lib" -c --exclude={site-packages,test,__pycache__,idlelib,'config-*'} python3.12 | tar -C root/python/lib -x
{ ldd "$CHECKFAIL" 2>&1 || true; ldd root/python/bin/*; } | grep -o '/[^ ]*' | sort -u | xargs cp -L --parents -t root
echo 'user:x:1000:1000::/tmp:/bin/sh' >root/etc/passwd
cat >root/stuck.py <<'PYTHON'
import _thread
lock = _thread.allocate_lock()
lock.acquire()
print("begun", flush=True)
lock.acquire()
PYTHON
cat >root/init <<'SCRIPT'
#!/bin/busybox sh
/bin/busybox --install -s /bin
mount -t proc proc /proc; mount -t devtmpfs dev /dev; chmod 1777 /tmp
echo 1 >/proc/sys/kernel/yama/ptrace_scope
su user -c 'checkfail run --no-probe --stall 8 --stall-kill -- /python/bin/python3.12 /stuck.py' 2>&1 | sed 's/^/run: /'
su user -c '/python/bin/python3.12 /stuck.py & sleep 6; checkfail --pid $!; kill $!' 2>&1 | sed 's/^/pid: /'
poweroff -f
SCRIPT
chmod +x root/init
chmod -R a+rX root
(cd root && find . | cpio --quiet -o -H newc) >initrd
timeout 300 qemu-system-x86_64 -cpu max -m 1024 -nographic -nic none -no-reboot -kernel boot/vmlinuz-* -initrd initrd \
  -append 'console=ttyS0 quiet panic=-1' </dev/null | grep -aE '(run|pid): ' | tee output
grep -q 'run: cause (confirmed).*stuck.py:5' output
grep -q 'pid: note: *could not read' output
