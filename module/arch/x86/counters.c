// SPDX-License-Identifier: GPL-2.0
/*
 * One CPU's counter registers, and the NMI that reports their overflow.
 *
 * An MSR access costs hundreds of cycles, or an exit to the hypervisor.  So
 * selects are cached, overflow is found with RDPMC, and the handler leaves the
 * global control alone.
 */
#include <linux/delay.h>
#include <linux/percpu.h>

#include "arch/x86/late_nmi.h"
#include "arch/x86/registers.h"
#include "compat/x86.h"

/* Jitter and overshoot never bring an overflow closer than this (HSW11). */
#define MIN_RELOAD 128

/**
 * struct cpu_counters - what we have told this CPU's counters
 * @armed: a bit for each counter whose @overflow the NMI handler may call
 * @late: see late_nmi.h
 * @overflow: each armed counter's handler
 * @select: each counter's select, or 0 if it is stopped
 * @period: what each counter was first armed with, to start again on resume
 * @fixed_control: the register that the fixed counters share
 * @found_global_control: what to put back
 *
 * Only this CPU touches it.  Its NMI can arrive anywhere, but looks only at
 * armed counters, and a counter is disarmed while it is being changed.
 */
struct cpu_counters {
	unsigned long armed;
	struct np_late_nmis late;
	struct np_overflow *overflow[NP_PMU_MAX_COUNTERS];
	u64 select[NP_PMU_MAX_COUNTERS];
	u32 period[NP_PMU_MAX_COUNTERS];
	u64 fixed_control;
	u64 found_global_control;
};

struct np_pmu_info np_pmu_info __ro_after_init;
struct np_x86_pmu np_x86_pmu __ro_after_init;

static DEFINE_PER_CPU(struct cpu_counters, counters);
/* The kernel is about to be replaced, and nothing may start again. */
static bool retired __read_mostly;

static void write_select(unsigned int counter, u64 select)
{
	struct cpu_counters *cpu = this_cpu_ptr(&counters);
	unsigned int shift;
	u64 bits;

	if (unlikely(READ_ONCE(retired)))
		select = 0;
	if (counter < np_pmu_info.nr_general) {
		native_wrmsrq(np_x86_pmu.select_msr[counter], select);
		return;
	}

	shift = FIXED_BITS * (counter - np_pmu_info.nr_general);
	bits = (select & SELECT_KERNEL ? FIXED_KERNEL : 0) |
	       (select & SELECT_USER ? FIXED_USER : 0) |
	       (select & SELECT_INTERRUPT ? FIXED_INTERRUPT : 0);
	cpu->fixed_control &= ~(GENMASK_ULL(FIXED_BITS - 1, 0) << shift);
	cpu->fixed_control |= bits << shift;
	native_wrmsrq(FIXED_CONTROL_MSR, cpu->fixed_control);
}

static void set_select(unsigned int counter, u64 select)
{
	if (__this_cpu_read(counters.select[counter]) == select)
		return;
	__this_cpu_write(counters.select[counter], select);
	write_select(counter, select);
}

/* NMI context. */
static __always_inline void load(unsigned int counter, u32 period)
{
	native_wrmsrq(np_x86_pmu.counter_msr[counter],
		      -(u64)period & np_pmu_info.mask);
}

/* NMI context. */
static __always_inline u64 read_counter(unsigned int counter)
{
	return native_read_pmc(np_pmu_info.rdpmc[counter]);
}

u64 np_pmu_read(unsigned int counter)
{
	return read_counter(counter);
}

static void disarm(unsigned int counter)
{
	if (!(this_cpu_read(counters.armed) & BIT(counter)))
		return;

	/* It may have overflowed just now, with its NMI on the way. */
	np_late_nmis_expect(this_cpu_ptr(&counters.late), 1);
	barrier(); /* Our own NMI expects it before it loses the bit. */
	this_cpu_and(counters.armed, ~BIT(counter));
	barrier(); /* And loses the bit before the counter changes. */
}

void np_pmu_count(unsigned int counter, u64 select)
{
	disarm(counter);
	set_select(counter, select);
}

void np_pmu_stop(unsigned int counter)
{
	np_pmu_count(counter, 0);
}

void np_pmu_reselect(unsigned int counter, u64 select)
{
	set_select(counter, select | SELECT_INTERRUPT);
}

void np_pmu_arm(unsigned int counter, u64 select, u32 period,
		struct np_overflow *overflow)
{
	/* Stopped, it cannot overflow before the handler would look at it. */
	np_pmu_stop(counter);
	load(counter, max(period, np_x86_pmu.min_period));
	__this_cpu_write(counters.period[counter], period);
	__this_cpu_write(counters.overflow[counter], overflow);
	barrier(); /* Our own NMI sees these before it sees the bit. */
	this_cpu_or(counters.armed, BIT(counter));
	np_pmu_reselect(counter, select);
}

/* NMI context.  A counter is loaded with a negative number. */
static __always_inline bool has_overflowed(u64 value)
{
	return value <= np_pmu_info.mask / 2;
}

/* NMI context.  Returns whether the counter had overflowed. */
static __always_inline bool serve(struct cpu_counters *cpu,
				  unsigned int counter, struct pt_regs *regs)
{
	struct np_overflow *overflow = cpu->overflow[counter];
	u64 overshoot = read_counter(counter);
	u32 period;

	if (unlikely(!has_overflowed(overshoot)))
		return false;

	period = overflow->handler(overflow, regs);
	if (unlikely(!period)) {
		this_cpu_and(counters.armed, ~BIT(counter));
		return true;
	}

	/* Events since the overflow belong to the next period. */
	if (likely(overshoot + MIN_RELOAD <= period))
		period -= overshoot;
	else
		overflow->back_to_back(overflow);
	load(counter, period);
	return true;
}

/* NMI context. */
static __always_inline void acknowledge(void)
{
	if (np_x86_pmu.status_clear_msr)
		native_wrmsrq(np_x86_pmu.status_clear_msr,
			      np_x86_pmu.global_bits);
}

/* NMI context. */
static __always_inline int verdict(struct cpu_counters *cpu, int handled)
{
	if (unlikely(!handled))
		return np_late_nmi_claim(&cpu->late);
	if (handled > 1 || np_x86_pmu.slow_nmi)
		np_late_nmis_expect(&cpu->late, handled);
	return handled;
}

/* NMI context.  Their overflow may or may not have raised an NMI of its own. */
static noinline int serve_stragglers(struct cpu_counters *cpu,
				     struct pt_regs *regs, int handled)
{
	for (unsigned long armed = cpu->armed; armed; armed &= armed - 1)
		handled += serve(cpu, __ffs(armed), regs);
	np_late_nmis_expect(&cpu->late, 1);
	return verdict(cpu, handled);
}

/*
 * NMI context.  Intel masks the interrupt on delivery.  It is unmasked last, after
 * the acknowledgement and the reload, as the kernel's driver does from Haswell on
 * to avoid spurious NMIs.  That driver stops the counters meanwhile.  Ours run, and
 * an interrupt that comes while masked is lost, so they are looked at once more.
 */
static noinline int serve_all(struct cpu_counters *cpu, struct pt_regs *regs)
{
	unsigned long armed = cpu->armed;
	int handled = 0;

	if (!armed && !cpu->late.nmis)
		return NMI_DONE;

	acknowledge();
	for (; armed; armed &= armed - 1)
		handled += serve(cpu, __ffs(armed), regs);
	np_apic_write(APIC_LVTPC, APIC_DM_NMI);

	for (armed = cpu->armed; armed; armed &= armed - 1)
		if (unlikely(has_overflowed(read_counter(__ffs(armed)))))
			return serve_stragglers(cpu, regs, handled);
	return verdict(cpu, handled);
}

/* NMI context.  As serve_all(), without its loops for the usual one counter. */
static int counters_nmi(unsigned int type, struct pt_regs *regs)
{
	struct cpu_counters *cpu = this_cpu_ptr(&counters);
	unsigned long counter;
	bool handled;

	if (unlikely(!cpu->armed || cpu->armed & (cpu->armed - 1)))
		return serve_all(cpu, regs);

	counter = __ffs(cpu->armed);
	acknowledge();
	handled = serve(cpu, counter, regs);
	np_apic_write(APIC_LVTPC, APIC_DM_NMI);

	if (unlikely(has_overflowed(read_counter(counter)) && cpu->armed))
		return serve_stragglers(cpu, regs, handled);
	return verdict(cpu, handled);
}

/* First, because the handler of Intel PT clears every status bit. */
int np_counters_register_nmi(void)
{
	return register_nmi_handler(NMI_LOCAL, counters_nmi, NMI_FLAG_FIRST,
				    "nmiprof-pmu");
}

void np_counters_unregister_nmi(void)
{
	/* Let an NMI from a counter's last moment arrive. */
	fsleep(100);
	unregister_nmi_handler(NMI_LOCAL, "nmiprof-pmu");
}

static u64 read_msr_or_zero(u32 msr)
{
	u64 value;

	return rdmsrq_safe(msr, &value) ? 0 : value;
}

static u64 read_fixed_control(void)
{
	if (np_pmu_info.nr == np_pmu_info.nr_general)
		return 0;
	return read_msr_or_zero(FIXED_CONTROL_MSR);
}

/* Firmware uses counters without reserving them. */
unsigned long np_counters_found_running(void)
{
	u64 fixed_control = read_fixed_control();
	unsigned long running = 0;
	unsigned int i;

	for (i = 0; i < np_pmu_info.nr_general; i++)
		if (read_msr_or_zero(np_x86_pmu.select_msr[i]) & SELECT_ENABLE)
			running |= BIT(i);
	for (; i < np_pmu_info.nr; i++, fixed_control >>= FIXED_BITS)
		if (fixed_control & (FIXED_KERNEL | FIXED_USER))
			running |= BIT(i);
	return running;
}

void np_counters_enable(void)
{
	struct cpu_counters *cpu = this_cpu_ptr(&counters);
	u32 control = np_x86_pmu.global_control_msr;
	u64 all = np_x86_pmu.global_bits;

	cpu->fixed_control = read_fixed_control();
	if (control) {
		cpu->found_global_control = read_msr_or_zero(control);
		wrmsrq_safe(np_x86_pmu.status_clear_msr, all);
		wrmsrq_safe(control, cpu->found_global_control | all);
	}
	np_apic_write(APIC_LVTPC, APIC_DM_NMI);
}

/* perf expects a clear status, and the interrupt unmasked as an NMI. */
static void hand_back(void)
{
	if (np_x86_pmu.global_control_msr) {
		wrmsrq_safe(np_x86_pmu.status_clear_msr,
			    np_x86_pmu.global_bits);
		wrmsrq_safe(np_x86_pmu.global_control_msr,
			    __this_cpu_read(counters.found_global_control));
	}
	np_apic_write(APIC_LVTPC, APIC_DM_NMI);
}

/* Any process that may use RDPMC later could read what a counter was left with. */
void np_counters_disable(unsigned long ours)
{
	unsigned int i;

	for_each_set_bit(i, &ours, np_pmu_info.nr) {
		np_pmu_stop(i);
		load(i, 0);
	}
	hand_back();
}

void np_counters_retire(void)
{
	WRITE_ONCE(retired, true);
	for (unsigned int i = 0; i < np_pmu_info.nr; i++)
		if (__this_cpu_read(counters.select[i]))
			write_select(i, 0);
}

/* Sleep loses the registers.  The cached selects say what to bring back. */
void np_counters_suspend(void)
{
	struct cpu_counters *cpu = this_cpu_ptr(&counters);
	unsigned int i;

	for (i = 0; i < np_pmu_info.nr; i++) {
		disarm(i);
		if (cpu->select[i])
			write_select(i, 0);
	}
	hand_back();
}

void np_counters_resume(unsigned long sampling)
{
	struct cpu_counters *cpu = this_cpu_ptr(&counters);
	unsigned int i;

	np_counters_enable();
	for (i = 0; i < np_pmu_info.nr; i++) {
		u64 select = cpu->select[i];

		cpu->select[i] = 0;
		if (select && (sampling & BIT(i)))
			np_pmu_arm(i, select, cpu->period[i], cpu->overflow[i]);
	}
}
