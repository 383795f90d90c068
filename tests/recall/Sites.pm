# SPDX-License-Identifier: GPL-2.0-only
# Reads the sites and their results from a directory of tests/recall/run.
package Sites;

use strict;
use warnings;
use Exporter 'import';
use File::Basename;

our @EXPORT = qw(@KINDS lines data sites is_tried result row heading share);
our @KINDS = qw(reference counter memory);

my $here = dirname(__FILE__);

sub lines {
	open my $in, '<', $_[0] or return;
	chomp(my @lines = <$in>);
	return @lines;
}

# A data file has paragraphs: the names of sites, and an indented text for them.
sub data {
	my (%text, @names, $in_text);

	for (grep { /^[^#]/ } lines("$here/$_[0]")) {
		if (my ($words) = /^\t(.*)/) {
			$text{$_} = $in_text ? "$text{$_} $words" : $words for @names;
			$in_text = 1;
		} else {
			@names = () if $in_text;
			push @names, $_;
			$in_text = 0;
		}
	}
	return %text;
}

sub kind {
	my ($statement) = $_[0] =~ /^[^:]*:[^:]*:(.*)/;

	return 'counter' if $statement =~ /recursion|hlist_put|put_handle|_entry\(|bp_slot|exclusive/;
	return 'reference' if $statement =~ /^\w*put|[>.]refcount|aux_refcount|CLASS\(fd|free_uid|
					     ^rb_free_aux\(|release_kernel|free_bpf/x;
	return 'counter' if $statement =~ /dec|sub|_add|--|-=/;
	return 'memory';
}

sub sites {
	my ($dir) = @_;
	my %aside = data('set-aside');
	my %pinned = data('pinned');
	my ($rank, @sites) = 0;

	for my $workload (map { /^WORKLOAD\((\w+)/ } lines("$here/workloads/workloads.def")) {
		for (lines("$dir/reach/$workload")) {
			my ($number, $count, $name) = split /\t/;
			my $site = $sites[$number - 1] //= {
				number => $number, name => $name, kind => kind($name),
				aside => $aside{$name}, dir => $dir,
			};

			next unless $count;
			@$site{qw(workload rank)} = ($workload, $rank)
				if !$site->{workload} || ($pinned{$name} // '') =~ /^$workload:/;
		}
		$rank++;
	}
	@sites or die "score: $dir has no survey; run tests/recall/run\n";
	return @sites;
}

sub is_tried { $_[0]{workload} && !$_[0]{aside} }

sub result {
	my ($site, $pass) = @_;
	my ($line) = lines("$site->{dir}/$pass/$site->{number}/result");

	return $line ? $line =~ s/ .*//r : '';
}

sub row { print '| ', join(' | ', @_), " |\n" }

sub heading {
	row(@_);
	print '|', '---|' x @_, "\n";
}

sub share {
	my ($hits, $all) = @_;

	return $all ? sprintf('%d (%d%%)', $hits, 100 * $hits / $all) : 0;
}

1;
